"""From an agent's name to its class, in a copy of the engine where no other class can hide it."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from rcp_adapters.gvgai.checkout import MACHINE
from rcp_adapters.gvgai.engine import Engine
from rcp_adapters.gvgai.tracks import Track
from rcp_adapters.jvm.agents import CLASSPATH_HINT, AgentClass
from rcp_adapters.jvm.classpath import Classpath
from rcp_adapters.jvm.machine import JavaError, Loader
from rcp_runner import Settings, SetupError, parse_settings, split_spec, unknown_name

_WALL_CLOCKS = (b"currentTimeMillis", b"nanoTime", b"tools/ElapsedWallTimer")


@dataclass(frozen=True)
class Agent:
    engine: Engine
    kind: AgentClass
    parameters: Settings
    origin: str
    """The class and where it was found."""
    code: dict[str, bytes]
    """The agent's own classes, by name."""

    @cached_property
    def reads_wall_clock(self) -> bool:
        """Then a busy machine may cut its thinking short, which GVGAI's own timer never does."""
        return any(clock in code for code in self.code.values() for clock in _WALL_CLOCKS)

    def create_player(self, game: Any, seat: int) -> Any:
        return self.engine.create_player(partial(self.kind.create, self.parameters), game, seat)

    def is_to_blame(self, error: JavaError) -> bool:
        """A missing library is the set-up's fault, and the engine may fail by itself."""
        return not error.is_linkage and not error.classes.isdisjoint(self.code)


class Agents:
    def __init__(self, checkout: Classpath, own_classes: Classpath) -> None:
        self._checkout, self._own_classes = checkout, own_classes
        self.engine_code = checkout.reachable(MACHINE)
        """Not the whole checkout, since users compile their agents into it."""
        self.plain_engine = Engine(checkout.paths)
        self._engines: dict[tuple[Path, ...], Engine] = {checkout.paths: self.plain_engine}

    def use(self, track: Track) -> None:
        self._track = track
        self._loaded: dict[str, Agent] = {}
        self.samples = {n: kind for n, kind in track.samples.items() if kind in self._checkout}
        for name in self.samples:
            self.get(name)

    def get(self, spec: str) -> Agent:
        if spec not in self._loaded:
            self._loaded[spec] = self._load(spec)
        return self._loaded[spec]

    def keys(self) -> dict[str, type[Settings]]:
        """Of the agents named so far. No sample has any, and users' classes are not listed."""
        keys = {split_spec(spec)[0]: agent.kind.keys for spec, agent in self._loaded.items()}
        return {name: model for name, model in keys.items() if model.model_fields}

    def _load(self, spec: str) -> Agent:
        name, values = split_spec(spec)
        class_name, classpath = self._locate(name)
        code = classpath.reachable(class_name, short_of=self.engine_code)
        if self._track.players == 1:
            engine = self._engine_on(classpath)
            loader = engine.classes
        else:
            engine, loader = self.plain_engine, self._loader_on_shared_engine(classpath, code)
        kind = AgentClass(loader, class_name, self._track.agent_base, *self._track.constructor)
        if values and not kind.keys.model_fields:
            raise SetupError(
                f"{spec}: {name} takes no parameters. A class of your own can, through a "
                "constructor whose last argument is of a class called Parameters."
            )
        return Agent(
            engine=engine,
            kind=kind,
            parameters=parse_settings(kind.keys, values, spec),
            origin=" ".join([class_name, *map(str, classpath.paths)]),
            code=code,
        )

    def _engine_on(self, classpath: Classpath) -> Engine:
        if classpath.paths not in self._engines:
            self._engines[classpath.paths] = Engine(classpath.paths)
        return self._engines[classpath.paths]

    def _loader_on_shared_engine(self, classpath: Classpath, code: dict[str, bytes]) -> Loader:
        """Two players need one engine. A loader each keeps their static fields apart."""
        for name, own in code.items():
            # Java looks in the shared checkout first.
            if self._checkout.read(name) not in (None, own):
                raise SetupError(
                    f"In a tournament, the checkout's {name} would hide yours. Rename its package."
                )
        return Loader(classpath.paths, parent=self.plain_engine.classes)

    def _locate(self, name: str) -> tuple[str, Classpath]:
        if name in self.samples:
            return self.samples[name], self._checkout
        if name in self._track.samples:
            raise SetupError(f"The checkout's {name} is not compiled. Compile all of its sources.")
        class_name, own = self._own_classes.locate(name)
        if own is None:
            if class_name not in self._checkout:
                raise SetupError(f"{unknown_name('agent', name, self.samples)} {CLASSPATH_HINT}")
            return class_name, self._checkout
        if not any(part in own for part in self.engine_code):
            return class_name, own + self._checkout
        # Agents often come bundled with a copy of GVGAI, which must not replace the campaign's.
        if class_name in self._checkout:
            raise SetupError(
                f"The checkout's {class_name} would hide yours, as your classpath also holds a "
                "copy of GVGAI. Remove GVGAI's classes from it, or rename the agent's package."
            )
        return class_name, self._checkout + own
