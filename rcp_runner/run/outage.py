"""Tells "everything is failing" from "this agent or game is broken"."""

from rcp_runner.run.pair import Pair

_SUSPICIOUS_PAIRS = 30
_PROVEN_PAIRS = 3
_GAMES = 3


class Outage:
    """The failures since the last result.

    Many failing pairs could all be one broken agent's. So pairs that used to work are tried next,
    and only if they fail too, or there are none, is everything taken to be failing.
    """

    def __init__(self) -> None:
        self.pairs: set[Pair] = set()
        self.cause = ""
        self.untestable = False
        """No pair that used to work is left to try."""
        self._proven = 0

    def clear(self) -> None:
        self.pairs.clear()
        self.untestable, self._proven = False, 0

    def add(self, pair: Pair, cause: str) -> None:
        """Call it before the failure is counted against the pair."""
        self._proven += bool(self.is_suspected() and pair.played and not pair.streak)
        self.pairs.add(pair)
        self.cause = cause

    def is_suspected(self) -> bool:
        return len(self.pairs) >= _SUSPICIOUS_PAIRS

    def is_confirmed(self, *, more_games: bool = False) -> bool:
        if self._proven >= _PROVEN_PAIRS:
            return True
        few_games = more_games and len({pair.game for pair in self.pairs}) < _GAMES
        return self.untestable and not few_games
