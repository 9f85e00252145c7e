"""One loaded copy of GVGAI.

`play` takes the steps of `ArcadeMachine.runOneGame`. That method itself ends the process when a
constructor throws, and does not tell a constructor that overran from a game that had no winner.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcp_adapters.gvgai.checkout import MACHINE
from rcp_adapters.jvm.agents import find_constructor
from rcp_adapters.jvm.machine import Loader, java_errors

WIN, DISQUALIFIED = 1, -100

_TIMER = "tools.ElapsedCpuTimer"


@dataclass(frozen=True)
class Ending:
    status: int
    score: float
    ticks: int


class Engine:
    """Java's exceptions leave its methods as `JavaError`."""

    def __init__(self, classpath: Iterable[Path]) -> None:
        self._classes = Loader(classpath)
        self._parameters = self._classes["core.competition.CompetitionParameters"]
        self._log = self._classes["core.logging.Logger"].getInstance()
        # Nothing is drawn. Without this, sprites would be read only when run from the checkout.
        self._parameters.IMG_PATH = "/dev/null/"

    def constructor(self, name: str) -> Any:
        base, state = "core.player.AbstractPlayer", "core.game.StateObservation"
        return find_constructor(self._classes, name, base, state, _TIMER)

    @java_errors()
    def parse(self, rules: Path) -> Any:
        """A new game, untouched by the static state that earlier ones left."""
        self._classes.activate()
        self._classes["core.termination.Termination"].canEnd = True
        self._parameters.KEY_HANDLER = self._parameters.KEY_INPUT
        self._log.flushMessages()
        self._classes["core.vgdl.VGDLFactory"].GetInstance().init()
        self._classes["core.vgdl.VGDLRegistry"].GetInstance().init()
        return self._classes["core.vgdl.VGDLParser"]().parseGame(str(rules))

    @java_errors()
    def load(self, rules: Path, level: Path, seed: int) -> Any:
        game = self.parse(rules)
        game.buildLevel(str(level), seed)
        return game

    def errors(self) -> list[str]:
        """What was wrong with the last game. GVGAI only logs this, and plays what it could read."""
        severity = self._classes["core.logging.Message"].ERROR
        return [str(message.getContent()).strip() for message in self._log.getMessages(severity)]

    @java_errors()
    def exercise(self, game: Any) -> None:
        """Run the forward model for a moment, as GVGAI does before every match."""
        self._classes[MACHINE].warmUp(game, self._parameters.WARMUP_TIME)

    @java_errors()
    def create_player(self, constructor: Any, game: Any) -> Any:
        """The agent, or None if its constructor ran out of time."""
        observation, timer = game.getObservation(), self._classes[_TIMER]()
        timer.setMaxTimeMillis(self._parameters.INITIALIZATION_TIME)
        player = constructor.newInstance(observation, timer.copy())
        return None if self._parameters.TIME_CONSTRAINED and timer.exceededMaxTime() else player

    @java_errors()
    def play(self, game: Any, player: Any, seed: int) -> None:
        player.setPlayerID(0)
        player.setup(None, seed, False)
        players = [player]
        game.runGame(players, seed)
        self._classes[MACHINE].tearPlayerDown(game, players, None, seed, True)

    @java_errors()
    def ending(self, game: Any) -> Ending:
        game.handleResult()
        status, score, ticks = game.getFullResult()
        return Ending(int(status), float(score), max(int(ticks), 0))
