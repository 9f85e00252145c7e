"""The GVGAI adapter: a win is 1, and anything else 0."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, NonNegativeInt

from rcp_adapters.gvgai.agents import Agent, Agents
from rcp_adapters.gvgai.checkout import Checkout, GameSource, is_own_file
from rcp_adapters.gvgai.engine import DISQUALIFIED, WIN, Engine
from rcp_adapters.jvm.adapter import JvmAdapter, JvmSettings
from rcp_adapters.jvm.classpath import digest
from rcp_adapters.jvm.game_files import GameFiles
from rcp_adapters.jvm.machine import JavaError
from rcp_runner import Match, Result, SetupError

_WARM_UP_SECONDS = 1.5
_TRIAL_GAMES = 3


class GvgaiSettings(JvmSettings):
    home: Path | None = None
    """A compiled GVGAI checkout. By default GVGAI_HOME."""
    levels: Annotated[
        list[NonNegativeInt], Field(min_length=1), AfterValidator(lambda given: sorted(set(given)))
    ] = Field(default=[0, 1, 2, 3, 4])
    """The levels that each pair cycles through, numbered as their files are, from 0."""


class Gvgai(JvmAdapter):
    """Single-player arcade games in GVGAI. Needs Java and a compiled checkout."""

    name = "gvgai"
    Settings = GvgaiSettings
    settings: GvgaiSettings
    # The rules allow 2,000 ticks of 50 ms, in CPU time, which a busy machine stretches.
    match_timeout = 900

    def __init__(self, settings: GvgaiSettings) -> None:
        self._checkout = Checkout(settings.home)
        super().__init__(settings)
        try:
            self._agents = Agents(self._checkout.classes, self.own_classes)
        except JavaError as error:
            raise SetupError(f"This Java cannot run the checkout: {error.summary}") from None
        self._files = GameFiles()
        self._warm: set[Engine] = set()

    def games(self) -> Iterable[str]:
        return self._checkout.games

    def agents(self) -> Iterable[str]:
        return self._agents.samples

    def check_game(self, game: str) -> None:
        source, engine = self._source(game), self._agents.plain_engine
        self._digest(game, source)
        if not is_own_file(game):
            return  # Some of the checkout's have slips, and published results include those.
        for level in source.levels.values():
            try:
                if (players := engine.parse(source.rules).no_players) != 1:
                    raise SetupError(f"{game} has {players} players, and only one is supported.")
                problems = engine.errors()
                if not problems and engine.load(source.rules, level, 0).getAvatar() is None:
                    problems = ["it places no avatar"]
            except JavaError as error:
                problems = engine.errors() or [error.summary]
            if problems:
                raise SetupError(f"GVGAI cannot play {game} with {level.name}: {problems[0]}")

    def check_agent(self, agent: str) -> None:
        """A constructor that fails in one game forfeits it. One that always fails is a mistake."""
        loaded, failure = self._agents.get(agent), None
        for game in self._trial_games(loaded.engine):
            try:
                loaded.engine.create_player(loaded.constructor, game)
                return
            except JavaError as error:
                failure = error
        raise SetupError(f"The agent {agent} cannot be created: {failure}")

    def fingerprint(self) -> Mapping[str, Any]:
        return {"GVGAI build": self.versions()["gvgai"], "levels": self.settings.levels}

    def game_fingerprint(self, game: str) -> str:
        return self._digest(game, self._source(game))

    def agent_fingerprint(self, agent: str) -> str:
        return digest(self._agents.get(agent).code.values())

    def versions(self) -> Mapping[str, str]:
        """GVGAI has no version number, so a digest of its classes stands for one."""
        return {"gvgai": digest(self._agents.engine_code.values()), **super().versions()}

    def warm_up(self) -> None:
        self._warm_up(self._agents.plain_engine)

    def play(self, match: Match) -> Result:
        agent, source = self._agents.get(match.agent), self._source(match.game)
        self._digest(match.game, source)
        # An agent with its own classpath has its own copy of the engine, to be warmed likewise.
        if self._warm and agent.engine not in self._warm:
            self._warm_up(agent.engine)
        level = list(source.levels)[match.number % len(source.levels)]
        began = time.perf_counter()
        game = agent.engine.load(source.rules, source.levels[level], match.seed)
        agent.engine.exercise(game)
        forfeit = _play(agent, game, match.seed)
        ending = agent.engine.ending(game)
        if ending.status == DISQUALIFIED:
            forfeit = forfeit or "disqualified for overrunning its time"
        details = {"level": level, **asdict(ending)} | ({"reason": forfeit} if forfeit else {})
        reward = float(ending.status == WIN and not forfeit)
        return Result(reward, time.perf_counter() - began, bool(forfeit), details)

    def _source(self, game: str) -> GameSource:
        return self._checkout.source(game, self.settings.levels)

    def _digest(self, game: str, source: GameSource) -> str:
        return self._files.digest(game, [source.rules, *source.levels.values()])

    def _trial_games(self, engine: Engine) -> Iterable[Any]:
        for name in islice(self._checkout.games, _TRIAL_GAMES):
            source = self._checkout.source(name, [0])
            yield engine.load(source.rules, source.levels[0], 0)

    def _warm_up(self, engine: Engine) -> None:
        """Until Java has compiled the forward model, agents get a fraction of their usual steps."""
        for game in self._trial_games(engine):
            until = time.monotonic() + _WARM_UP_SECONDS / _TRIAL_GAMES
            while time.monotonic() < until:
                engine.exercise(game)
        self._warm.add(engine)


def _play(agent: Agent, game: Any, seed: int) -> str | None:
    """Play `game` out. Returns why the agent forfeits, unless only GVGAI's status says so."""
    try:
        if (player := agent.engine.create_player(agent.constructor, game)) is None:
            return "its constructor overran"
        agent.engine.play(game, player, seed)
    except JavaError as error:
        if not agent.is_to_blame(error):
            raise
        return f"it threw {error}"
    return None
