"""Plays one match of either track, and decides who is to blame if it breaks.

These are the steps of `ArcadeMachine.runOneGame`. That method itself ends the process when a
constructor throws, and does not tell a constructor that overran from a game that had no winner.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rcp_adapters.gvgai.action_log import action_log
from rcp_adapters.gvgai.agents import Agent
from rcp_adapters.gvgai.rewards import DISQUALIFIED, Ending
from rcp_adapters.jvm.machine import JavaError, java_errors


class Referee:
    """`agents` are by seat, and share the engine that loaded `game`."""

    def __init__(self, game: Any, agents: Sequence[Agent], seed: int) -> None:
        self._game, self._agents, self._seed = game, agents, seed
        self._engine = agents[0].engine
        self._players: dict[int, Any] = {}
        self._forfeits: dict[int, str] = {}

    @java_errors()
    def play(self) -> None:
        self._engine.exercise(self._game)
        self._create_players()
        if not self._forfeits:
            self._run()
        if not self._forfeits:
            self._tell_result()
        self._game.handleResult()

    @property
    def ticks(self) -> int:
        return max(int(self._game.getGameTick()), 0)

    @java_errors()
    def endings(self) -> list[Ending]:
        """By seat."""
        return [self._ending(seat) for seat in range(len(self._agents))]

    @java_errors()
    def record(self) -> str:
        actions = [list(map(str, player.getAllActions())) for player in self._players.values()]
        return action_log(self._seed, self.ticks, self.endings(), actions)

    def _create_players(self) -> None:
        for seat, agent in enumerate(self._agents):
            with self._blaming(seat):
                if (player := agent.create_player(self._game, seat)) is None:
                    self._forfeits[seat] = "its constructor overran"
                    continue
                player.setPlayerID(seat)
                # With an empty name for its log, a player keeps its actions but writes no file.
                player.setup("", self._seed, False)
                self._players[seat] = player

    def _run(self) -> None:
        try:
            with java_errors():
                self._game.runGame(list(self._players.values()), self._seed)
        except JavaError as error:
            self._blame(self._seat_to_move(), error)

    def _seat_to_move(self) -> int:
        """The trace cannot say, as both sides may be one class. Living avatars move in order."""
        for seat in range(len(self._agents) - 1):
            has_moved = len(self._players[seat].getAllActions()) > self.ticks
            if not has_moved and not self._game.getAvatar(seat).is_disabled():
                return seat
        return len(self._agents) - 1

    def _tell_result(self) -> None:
        for seat, player in self._players.items():
            with self._blaming(seat):
                self._engine.tell_result(self._game, player, seat)

    def _ending(self, seat: int) -> Ending:
        status = int(self._game.getWinner(seat).key())
        overran = "disqualified for overrunning its time" if status == DISQUALIFIED else None
        player = self._players.get(seat)
        return Ending(
            status=status,
            score=float(self._game.getScore(seat)),
            forfeit=self._forfeits.get(seat, overran),
            gave_up=player is not None and str(player.getLastAction()) == "ACTION_ESCAPE",
        )

    @contextmanager
    def _blaming(self, seat: int) -> Iterator[None]:
        try:
            with java_errors():
                yield
        except JavaError as error:
            self._blame(seat, error)

    def _blame(self, seat: int, error: JavaError) -> None:
        if not self._agents[seat].is_to_blame(error):
            raise error
        self._forfeits[seat] = f"it threw {error}"
