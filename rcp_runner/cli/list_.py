"""`rcp-run list`."""

import inspect
from collections.abc import Mapping
from typing import Any

import click

from rcp_runner.cli.options import adapter_options, framework_option, make_request
from rcp_runner.cli.text import columns, printable
from rcp_runner.config.plan import Request, make_plan
from rcp_runner.support.settings import Settings
from rcp_runner.workers.worker import Worker

_KINDS = ("frameworks", "games", "agents", "settings", "allocators", "executors")


@click.command("list")
@click.argument("kind", type=click.Choice(_KINDS, case_sensitive=False), default="frameworks")
@framework_option
@adapter_options
def command(kind: str, **options: Any) -> None:
    """List frameworks, games, agents, settings, allocators or executors.

    With --game, `agents` lists only those that can play it.

    \b
    Examples:
      rcp-run list games --framework ludii --game '*Chess*'
      rcp-run list agents --framework ludii --game Hex
      rcp-run list settings --framework gvgai
    """
    request = make_request(**options)
    if kind in ("games", "agents"):
        click.echo("".join(printable(name) + "\n" for name in _names(kind, request)), nl=False)
        return
    registry, framework = request.plugins_and_framework()
    if kind == "settings":
        click.echo(_settings_table(registry.adapter(framework).Settings))
    else:
        plugins = getattr(registry, "adapters" if kind == "frameworks" else kind)
        click.echo(_plugins_table(plugins, with_settings=kind != "frameworks"))


def _names(kind: str, request: Request) -> list[str]:
    plan = make_plan(request)
    with Worker(plan.spec, warm=False) as worker:

        def chosen(key: str) -> Any:
            if wanted := getattr(plan.config, key):
                return worker.call("select", kind=key.removesuffix("s"), wanted=wanted, known=[])
            return worker.call(key)

        names: list[str] = chosen(kind)
        if kind == "agents" and "games" in request.flags:
            surveys = [worker.call("survey", game=game, agents=names) for game in chosen("games")]
            return [name for name in names if any(name in playable for playable in surveys)]
        return names


def _plugins_table(plugins: Mapping[str, Any], *, with_settings: bool) -> str:
    rows = []
    for name, plugin in plugins.items():
        about = inspect.cleandoc(plugin.__doc__ or "").partition("\n")[0]
        if with_settings and (keys := plugin.Settings.model_fields):
            about += f" Settings: {', '.join(keys)}."
        rows.append((name, about))
    return columns(("name", "description"), rows)


def _settings_table(model: type[Settings]) -> str:
    rows = []
    for key, field in model.model_fields.items():
        default = (
            "required" if field.is_required() else field.get_default(call_default_factory=True)
        )
        meaning = " ".join((field.description or "").split())
        rows.append((key, "-" if default in (None, [], ()) else default, meaning))
    return columns(("setting", "default", "meaning"), rows)
