"""From an agent's name to its class, in a copy of the engine where no other class can hide it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcp_adapters.gvgai.checkout import MACHINE
from rcp_adapters.gvgai.engine import Engine
from rcp_adapters.jvm.agents import CLASSPATH_HINT
from rcp_adapters.jvm.classpath import Classpath
from rcp_adapters.jvm.machine import JavaError
from rcp_runner import SetupError, unknown_name

_SAMPLES = {
    "doNothing": "simple.doNothing",
    "simpleRandom": "simple.simpleRandom",
    "sampleonesteplookahead": "simple.sampleonesteplookahead",
    "sampleRandom": "simple.sampleRandom",
    "greedyTreeSearch": "simple.greedyTreeSearch",
    "olets": "advanced.olets",
    "sampleMCTS": "advanced.sampleMCTS",
    "sampleRHEA": "advanced.sampleRHEA",
    "sampleRS": "advanced.sampleRS",
    "sampleGA": "deprecated.sampleGA",
    "deprecatedMCTS": "deprecated.sampleMCTS",
}


@dataclass(frozen=True)
class Agent:
    engine: Engine
    constructor: Any
    code: dict[str, bytes]
    """The agent's own classes, by name."""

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
        self._loaded: dict[str, Agent] = {}
        classes = {name: f"tracks.singlePlayer.{place}.Agent" for name, place in _SAMPLES.items()}
        self.samples = {name: kind for name, kind in classes.items() if kind in checkout}
        for name in self.samples:
            self.get(name)

    def get(self, name: str) -> Agent:
        if name not in self._loaded:
            class_name, classpath = self._locate(name)
            if classpath.paths not in self._engines:
                self._engines[classpath.paths] = Engine(classpath.paths)
            engine = self._engines[classpath.paths]
            code = classpath.reachable(class_name, short_of=self.engine_code)
            self._loaded[name] = Agent(engine, engine.constructor(class_name), code)
        return self._loaded[name]

    def _locate(self, name: str) -> tuple[str, Classpath]:
        if name in self.samples:
            return self.samples[name], self._checkout
        if name in _SAMPLES:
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
