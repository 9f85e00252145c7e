"""Describes the public surface. `python -m tests.released` prints it, to pin a new release."""

import dataclasses
import inspect
import json
import tempfile
from pathlib import Path

import click

import rcp_runner
import rcp_runner.testing
from rcp_runner.cli import command
from rcp_runner.cli.status_json import as_json
from tests.support.runs import TOY_FILE


def signature(function):
    return [
        [name, parameter.kind.name, _default(parameter.default)]
        for name, parameter in inspect.signature(function).parameters.items()
    ]


def _default(value):
    return "required" if value is inspect.Parameter.empty else repr(value)


def python_names():
    """Each public name and member, with its parameters if it can be called."""
    found = {}
    for module in (rcp_runner, rcp_runner.testing):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = signature(value) if inspect.isfunction(value) else []
            if inspect.isclass(value):
                found |= {f"{path}.{member}": about for member, about in _members(value)}
    return found


def _members(kind):
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("rcp_runner") and kind is not rcp_runner.Settings:
            for name, member in vars(base).items():
                if name == "__init__" or not name.startswith(("_", "model_")):
                    yield name, signature(member) if inspect.isfunction(member) else []
    if dataclasses.is_dataclass(kind):
        yield from ((field.name, []) for field in dataclasses.fields(kind))


def abstract_methods():
    kinds = [getattr(rcp_runner, name) for name in rcp_runner.__all__]
    return {k.__name__: sorted(k.__abstractmethods__) for k in kinds if inspect.isabstract(k)}


def flags(group=command, path="rcp-run"):
    """Each command's options and the choices that they take."""
    found = {path: []}
    for parameter in group.params:
        found[path] += [*parameter.opts, *parameter.secondary_opts]
        found[path] += [f"{parameter.opts[0]}={c}" for c in getattr(parameter.type, "choices", ())]
    if isinstance(group, click.Group):
        context = click.Context(group)
        for name in group.list_commands(context):
            found |= flags(group.get_command(context, name), f"{path} {name}")
    return found


def columns():
    """The columns of each export, and the keys of `status --json`."""
    with tempfile.TemporaryDirectory() as folder:
        results = rcp_runner.run_campaign(
            Path(folder, "toy"), framework="toy", plugins=TOY_FILE, matches=12, workers=1
        )
        status = as_json(results._status)
        return {
            "matches": list(results.matches()[0]),
            "matches --all-columns": list(results.matches(all_columns=True)[0]),
            "pairs": list(results.pairs()[0]),
            "matrix": list(results.matrix()[0]),
            "best": list(results.best()[0]),
            "status": list(status),
            "status games": list(status["games"][0]),
        }


if __name__ == "__main__":
    parts = (python_names, abstract_methods, flags, columns)
    tables = [
        f' "{part.__name__}": {{\n'
        + ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in part().items())
        + "\n }"
        for part in parts
    ]
    print("{\n" + ",\n".join(tables) + "\n}")
