"""The Ludii adapter. Its defaults are the set-up of the RCP paper."""

import hashlib
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from rcp_adapters.jvm.adapter import JvmAdapter, JvmSettings
from rcp_adapters.jvm.classpath import Classpath
from rcp_adapters.jvm.machine import JavaError, Loader, java_errors
from rcp_adapters.ludii.agents import HEURISTICS, LISTED, Agents
from rcp_adapters.ludii.games import Games
from rcp_adapters.ludii.jar import find_jar
from rcp_adapters.ludii.referee import Referee
from rcp_runner import Match, RcpError, Result, SetupError

_WARM_UP_SECONDS = 3
_WARM_UP_GAMES = ("Breakthrough", "Kalah", "Connect Four")
_WARM_UP_AGENTS = ("MaterialPos", "UCT")


class LudiiSettings(JvmSettings):
    jar: Path | None = None
    """Ludii's jar. By default LUDII_JAR, else a Ludii*.jar in the current folder."""
    opponent: str = "UCT"
    """The agent in every other seat."""
    # Ludii's agents count whole milliseconds.
    move_seconds: float = Field(0.5, ge=0.001, le=3600)
    """Thinking time for each move of each agent."""
    max_turns: int = Field(500, ge=1, le=1_000_000)
    """Turns for each player, after which those still playing draw."""
    max_moves: int = Field(10_000, ge=1, le=10_000_000)
    """The same for the moves of all players together. A turn may hold many moves."""
    rotate_seats: bool = False
    """Move the agent on by one seat each match, instead of keeping it as player 1."""


class Ludii(JvmAdapter):
    """Board games in Ludii. Needs Java and Ludii's jar."""

    name = "ludii"
    Settings = LudiiSettings
    settings: LudiiSettings

    def __init__(self, settings: LudiiSettings) -> None:
        self._jar = find_jar(settings.jar)
        super().__init__(settings)
        # A game may use every move it is allowed, and agents overrun in heavy games.
        self.match_timeout = 600 + settings.max_moves * (1.5 * settings.move_seconds + 0.25)
        self._ludii = Loader([self._jar])
        self._ludii.activate()
        try:
            with java_errors():
                self._games = Games(self._ludii)
        except JavaError as error:
            raise SetupError(f"This Java cannot run {self._jar}: {error.summary}") from None
        self._agents = Agents(self._ludii, Classpath([self._jar]), self.own_classes)
        self._referee = Referee(self._ludii)
        try:
            self._agents.check(settings.opponent)
        except SetupError as error:
            raise SetupError(f"The opponent setting: {error}") from None

    def games(self) -> Iterable[str]:
        return self._games.listed

    def agents(self) -> Iterable[str]:
        return LISTED

    def default_agents(self) -> Iterable[str]:
        return HEURISTICS

    def check_game(self, game: str) -> None:
        self._games.get(game)

    def check_agent(self, agent: str) -> None:
        self._agents.check(agent)

    def can_play(self, game: str, agent: str) -> bool:
        compiled = self._games.get(game)
        players = compiled.players().count()
        needed = (agent, self.settings.opponent)[:players]
        with java_errors():
            return players > 0 and all(self._agents.supports(name, compiled) for name in needed)

    def fingerprint(self) -> Mapping[str, Any]:
        with self._jar.open("rb") as file:
            build = hashlib.file_digest(file, "sha256").hexdigest()[:16]
        return {
            "Ludii build": f"{self.versions()['ludii']} {build}",
            "opponent's code": self._agents.digest(self.settings.opponent),
            **self.settings.model_dump(exclude={"jar", "classpath", "heap_mb"}),
        }

    def game_fingerprint(self, game: str) -> str | None:
        return self._games.digest(game)

    def agent_fingerprint(self, agent: str) -> str | None:
        return self._agents.digest(agent)

    def versions(self) -> Mapping[str, str]:
        return {"ludii": str(self._ludii["main.Constants"].LUDEME_VERSION), **super().versions()}

    def warm_up(self) -> None:
        """Until Java has compiled the searches, they get through a fraction of their usual work."""
        for name in _WARM_UP_GAMES:
            game = self._games.get(name)
            until = time.monotonic() + _WARM_UP_SECONDS / len(_WARM_UP_GAMES)
            while time.monotonic() < until:
                agents = [self._agents.create(agent) for agent in _WARM_UP_AGENTS]
                context = self._referee.start(game, seed=0, max_turns=4, max_moves=8)
                self._referee.play(game, context, agents, 0.03, check_moves=False)

    def play(self, match: Match) -> Result:
        settings, game = self.settings, self._games.get(match.game)
        if not self.can_play(match.game, match.agent):
            raise SetupError(f"{match.agent} against {settings.opponent} cannot play {match.game}.")
        players = game.players().count()
        seat = 1 + (match.number % players if settings.rotate_seats else 0)
        names = [
            match.agent if each == seat else settings.opponent for each in range(1, players + 1)
        ]
        try:
            with java_errors():
                context = self._referee.start(
                    game, match.seed, settings.max_turns, settings.max_moves
                )
                agents = [self._agents.create(name) for name in names]
                own = not set(names) <= set(LISTED)
                moving = self._referee.play(
                    game, context, agents, settings.move_seconds, check_moves=own
                )
                return self._referee.result(context, seat, moving)
        except RcpError:
            self._games.forget(match.game)  # Compiled rules hold state, which may now be torn.
            raise
