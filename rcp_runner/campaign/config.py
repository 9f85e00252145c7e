"""What the user asks for: a YAML file, flags over it, and what the campaign remembers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rcp_runner.allocation.base import Allocator
from rcp_runner.durations import Duration
from rcp_runner.errors import SetupError
from rcp_runner.registry import Registry
from rcp_runner.settings import Settings, parse_settings, plain_key, split_spec
from rcp_runner.workers.executor import WorkerSpec
from rcp_runner.yaml_text import read_yaml

MAX_FILE_BYTES = 1_000_000
DEFAULT_FRAMEWORK = "openspiel"


def _listed(value: object) -> object:
    """One name needs no brackets. It is not split, since names may hold commas."""
    return [value] if isinstance(value, str) else value


def _section(value: object) -> object:
    if not isinstance(value, str):
        return value
    name, settings = split_spec(value)
    return {"name": name, **settings}


Names = Annotated[list[str], BeforeValidator(_listed)]


class Config(Settings):
    """The keys of a config file. docs/configuration.md describes them."""

    framework: str = DEFAULT_FRAMEWORK
    settings: dict[str, Any] = Field(default_factory=dict)
    games: Names = Field(default_factory=list)
    agents: Names = Field(default_factory=list)
    plugins: Names = Field(default_factory=list)
    allocator: str = "rcp"
    seed: int = Field(0, ge=0)
    matches: int | None = Field(None, ge=0, le=10**12)
    time: Duration | None = None
    until_regret: float | None = Field(None, ge=0, lt=1)
    until_confident: bool = False
    epsilon: float | None = Field(None, gt=0, lt=1)
    delta: float | None = Field(None, gt=0, lt=1)
    workers: int | None = Field(None, ge=1, le=1024)
    executor: Annotated[dict[str, Any], BeforeValidator(_section)] = {"name": "local"}  # noqa: RUF012
    match_timeout: Duration | None = None
    startup_timeout: Duration = WorkerSpec.startup_timeout
    worker_memory_mb: float | None = Field(None, gt=0)
    grace: Duration = 60

    def allocator_in_use(self) -> str:
        """The stop rule's guarantee needs sampling that serves it, so it brings its own."""
        if not self.until_confident:
            return self.allocator
        name, values = split_spec(self.allocator)
        given = {"epsilon": self.epsilon, "delta": self.delta}
        merged = (values if name == "confident" else {}) | {k: v for k, v in given.items() if v}
        return "confident:" + ",".join(f"{key}={value}" for key, value in merged.items())

    def new_allocator(self, registry: Registry) -> Allocator:
        return registry.make_allocator(self.allocator_in_use(), {}, self.seed, self.matches)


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
        from_file = _read_file(self.file) if self.file else Config()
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
    from_file = _read_file(request.file) if request.file else Config()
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
    )
    return Plan(config, registry, spec, from_file)


def _relocated(path: str | Path, origin: Path) -> str:
    return str(origin / Path(path).expanduser())


def _read_file(path: Path) -> Config:
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SetupError(f"The config file {path} cannot be read: {error.strerror}.") from None
    if len(text) > MAX_FILE_BYTES:
        raise SetupError(f"{path} is over {MAX_FILE_BYTES:,} bytes. Use patterns for long lists.")
    typed = read_yaml(text, str(path))
    if not isinstance(typed, dict):
        raise SetupError(f"{path} must hold lines of `key: value`, such as `framework: ludii`.")
    # Config's own types convert text, and a game named `2048` or `no` must stay as it is typed.
    as_text = read_yaml(text, str(path), typed=False)
    values = {
        key: value if plain_key(key) in ("settings", "executor") else as_text.get(key, value)
        for key, value in typed.items()
        if value is not None
    }
    return parse_settings(Config, values, str(path))
