"""The caps on a trial's length. Ludii applies them to each game of a match; here they span it."""

import math
from typing import Any

from rcp_adapters.jvm.machine import Loader
from rcp_adapters.ludii.games import parts_of


class Caps:
    """What is left of them in one trial."""

    def __init__(self, ludii: Loader, game: Any, max_turns: int, max_moves: int) -> None:
        self._ludii, self._game = ludii, game
        self._players = int(game.players().count())
        self._turns, self._moves = max_turns * self._players, max_moves
        self._max_moves = max_moves
        self._impose()

    def moves_made(self, finished_trial: Any) -> int:
        """The trial of a match would also count the setting up of each of its games."""
        if self._game.hasSubgames():
            return self._max_moves - self._moves
        return _moves_in(finished_trial)

    def go_on_if_between_games(self, context: Any) -> bool:
        """If one game of a match has ended, start the next, or end the match.

        Ludii would give both players a point for a capped game, and then name player 1 the winner.
        """
        ended = context.subcontext()
        if ended is None or not ended.trial().over():
            return False
        trial = ended.trial()
        self._turns -= ended.state().numTurn()
        self._moves -= _moves_in(trial)
        if (end := str(trial.status().endType())) != "NaturalEnd":
            self._draw(context, end)
            return True
        (next_game,) = self._game.moves(context).moves()
        self._game.apply(context, next_game)
        if context.trial().over():
            return True
        if self._turns <= 0 or self._moves <= 0:
            self._draw(context, "TurnLimit" if self._turns <= 0 else "MoveLimit")
        else:
            self._impose()
        return True

    def _impose(self) -> None:
        for part in parts_of(self._game):
            part.setMaxTurns(math.ceil(self._turns / self._players))
            part.setMaxMoveLimit(self._moves)

    def _draw(self, context: Any, end: str) -> None:
        """As Ludii ends a single game: those still playing tie, and a lone player loses."""
        ranks = context.trial().ranking()
        tied = context.computeNextDrawRank() if self._players > 1 else 0
        for player in range(1, len(ranks)):
            ranks[player] = ranks[player] or tied
        context.setAllInactive()
        end_type = self._ludii["main.Status$EndType"].valueOf(end)
        context.trial().setStatus(self._ludii["main.Status"](0, end_type))


def _moves_in(trial: Any) -> int:
    return int(trial.numMoves() - trial.numInitialPlacementMoves())
