"""What the user asks for: a YAML file, flags over it, and what the campaign remembers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rcp_runner.config.file import read_file
from rcp_runner.config.keys import DEFAULT_FRAMEWORK, Config
from rcp_runner.contracts.executor import WorkerSpec
from rcp_runner.contracts.registry import Registry
from rcp_runner.support.errors import SetupError
from rcp_runner.support.settings import parse_settings, plain_key


@dataclass(frozen=True)
class Request:
    """One invocation's wishes, not yet joined with what the campaign remembers."""

    flags: Mapping[str, Any] = field(default_factory=dict)
    """Values for `Config` keys, which override the file's."""
    file: Path | None = None

    @property
    def is_whole(self) -> bool:
        """Whether this describes a whole campaign, rather than changes to a stored one."""
        return self.file is not None or "framework" in self.flags

    def plugins_and_framework(self) -> tuple[Registry, str]:
        """What can be known before the adapter's settings are complete."""
        from_file = read_file(self.file) if self.file else Config()
        files = [_relocated(name, self.folder_of_file) for name in from_file.plugins]
        registry = Registry(map(Path, [*files, *self.flags.get("plugins", [])]))
        return registry, self.flags.get("framework", from_file.framework)

    @property
    def folder_of_file(self) -> Path:
        return self.file.parent if self.file else Path()

    def default_folder(self) -> Path:
        framework = self.flags.get("framework", DEFAULT_FRAMEWORK).lower()
        return Path(self.file.stem if self.file else framework)


@dataclass(frozen=True)
class Plan:
    """A checked configuration, with all that is needed to start its workers."""

    config: Config
    registry: Registry
    spec: WorkerSpec
    named_in_file: Config
    """The file's own values: a flag's pattern may choose among the names that it lists."""


def make_plan(request: Request, stored: Config | None = None, folder: Path = Path()) -> Plan:
    """Join the request with a campaign's `stored` config, and check what needs no engine.

    `folder` is where the stored config's relative paths start.
    """
    from_file = read_file(request.file) if request.file else Config()
    flags = dict(request.flags)
    scheduler = flags.pop("scheduler", None)
    from_flags = parse_settings(Config, flags, "The options")
    remembered = stored.model_dump(exclude_unset=True) if stored else {}
    if request.is_whole:
        remembered = {key: remembered[key] for key in remembered.keys() & {"seed"}}
    if request.is_whole or not folder.is_dir():
        folder = Path()
    elsewhere = folder.resolve() != Path.cwd()
    here = Path.cwd() if elsewhere else Path()
    beside_file = request.folder_of_file

    base = remembered | from_file.model_dump(exclude_unset=True)
    values = base | from_flags.model_dump(exclude_unset=True)
    if "allocator" in request.flags and "until_confident" in remembered:
        values["until_confident"] = from_flags.until_confident
    if versus := from_flags.versus or from_file.versus:
        values |= _comparing_with(versus, values, from_file.model_fields_set | set(flags))
    elif {"goal", "allocator"} & set(flags):
        values.pop("versus", None)
    if scheduler:
        section = values.get("executor", {})
        tls = {key: value for key, value in section.items() if key.startswith("tls_")}
        values["executor"] = {"name": "dask", "scheduler": scheduler, **tls}
    plugins = [
        *remembered.get("plugins", []),
        *(_relocated(name, beside_file) for name in from_file.plugins),
        *(_relocated(name, here) for name in from_flags.plugins),
    ]
    # A plugin that has moved is replaced by naming its new place.
    values["plugins"] = list({Path(name).name: name for name in plugins}.values())
    registry = Registry(folder / name for name in values["plugins"])
    adapter = registry.adapter(values.get("framework", DEFAULT_FRAMEWORK))

    def named(settings: Mapping[str, Any]) -> dict[str, Any]:
        fields = adapter.Settings.model_fields
        return {key if key in fields else plain_key(key): v for key, v in settings.items()}

    in_file, in_flags = named(from_file.settings), named(from_flags.settings)
    settings = remembered.get("settings", {}) | in_file | in_flags
    where = f"The {adapter.name} settings" + (f" in {request.file}" if in_file else "")
    typed = parse_settings(adapter.Settings, settings, where)
    for key in in_file | in_flags:
        value, origin = getattr(typed, key), here if key in in_flags else beside_file
        if isinstance(value, Path):
            settings[key] = _relocated(value, origin)
        elif isinstance(value, list | tuple) and any(isinstance(item, Path) for item in value):
            settings[key] = [_relocated(item, origin) for item in value]

    config = Config(**values | {"framework": adapter.name, "settings": settings})
    asked = from_file.model_fields_set | from_flags.model_fields_set
    if asked & {"epsilon", "delta"} and not config.until_confident:
        raise SetupError("epsilon and delta belong to the stop rule: add --until-confident.")
    spec = WorkerSpec(
        framework=config.framework,
        settings=json.loads(json.dumps(settings, default=str)),
        plugins=config.plugins,
        folder=str(folder.resolve()),
        startup_timeout=config.startup_timeout,
        match_timeout=config.match_timeout,
        memory_mb=config.worker_memory_mb,
        tournament=config.tournament,
    )
    return Plan(config, registry, spec, from_file)


def _comparing_with(versus: str, values: Mapping[str, Any], asked: set[str]) -> dict[str, Any]:
    """What `versus` is short for."""
    if "goal" in asked and values["goal"] != "overall":
        raise SetupError("--versus asks which of two agents is better overall: leave out --goal.")
    if not (agents := values.get("agents")):
        raise SetupError(f"--versus needs the agent to compare with {versus}: add --agent NAME.")
    return {"agents": [*agents, versus], "goal": "overall", "until_confident": True}


def _relocated(path: str | Path, origin: Path) -> str:
    return str(origin / Path(path).expanduser())
