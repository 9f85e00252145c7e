"""Allocators that give each pair a score and play the highest."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np

from rcp_runner.contracts.allocator import Allocator
from rcp_runner.contracts.game_queue import GameQueue
from rcp_runner.stats.tallies import TIE, Floats, Ints
from rcp_runner.support.errors import RcpError


class IndexAllocator(Allocator):
    """Plays the pair with the highest score of all. Subclasses write `scores`.

    Only games whose tallies changed are scored again, so a decision costs one game's worth of
    arithmetic and a heap operation, however many games there are. Pairs whose scores agree to
    12 digits are tied, and equally likely to be played.
    """

    games_in_turn = False
    """If set, every pair is played once, and after that games share the matches equally. Scores
    then only rank one game's pairs, and are computed when its turn comes."""

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._stale: set[int] = set()
        self._queue = GameQueue(self.rng)
        self._top_pairs: dict[int, Ints] = {}

    @abstractmethod
    def scores(self, pairs: Ints) -> Floats:
        """A score for each of one game's active `pairs`. Count matches in flight as played."""

    def changed(self, game: int) -> None:
        self._stale.add(game)

    def rescore_all(self) -> None:
        """Have every game scored again, after a change in something that all scores use."""
        if not self.games_in_turn:
            self._stale.update(range(len(self.tallies.members)))

    def choose(self) -> int:
        for game in sorted(self._stale):
            self._requeue(game)
        self._stale.clear()
        game = self._queue.first()
        self._stale.add(game)
        tied = self._top_pairs[game]
        if not len(tied):
            _, tied = self._highest(self.tallies.members[game])
        return tied.item(int(self.rng.random() * len(tied)))

    def _requeue(self, game: int) -> None:
        pairs = self.tallies.members[game]
        if not len(pairs):
            self._queue.remove(game)
            return
        if self.games_in_turn:
            started = self.tallies.started(pairs)
            tied = pairs[started == 0]
            priority = math.inf if len(tied) else len(pairs) - started.sum().item()
        else:
            priority, tied = self._highest(pairs)
        self._top_pairs[game] = tied
        self._queue.put(game, priority, len(tied) or 1)

    def _highest(self, pairs: Ints) -> tuple[float, Ints]:
        scores = np.asarray(self.scores(pairs))
        top = scores.item(scores.argmax())
        if math.isnan(top) or scores.shape != pairs.shape:
            raise RcpError(f"The allocator {self.name} must give each pair a score, and no NaN.")
        return top, pairs[scores >= top * (1 - math.copysign(TIE, top))]
