"""Allocators that give each pair a score and play the highest."""

import heapq
from abc import abstractmethod
from typing import Any

import numpy as np

from rcp_runner.allocation.base import Allocator
from rcp_runner.allocation.tallies import Floats, Ints


class IndexAllocator(Allocator):
    """Plays the pair with the highest score of all. Subclasses write `scores`.

    Only games whose tallies changed are scored again, so a decision costs one game's worth of
    arithmetic and a heap operation, however many games there are.
    """

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._stale: set[int] = set()
        self._heap: list[tuple[float, float, int, int]] = []
        self._entries: dict[int, tuple[float, float, int, int]] = {}

    @abstractmethod
    def scores(self, pairs: Ints) -> Floats:
        """A score for each of one game's active `pairs`. Count matches in flight as played."""

    def changed(self, game: int) -> None:
        self._stale.add(game)

    def rescore_all(self) -> None:
        """Have every game scored again, after a change in something that all scores use."""
        self._stale.update(range(len(self.tallies.members)))

    def choose(self) -> int:
        for game in sorted(self._stale):
            self._rescore(game)
        self._stale.clear()
        if len(self._heap) > 2 * len(self._entries) + 64:
            self._heap = sorted(self._entries.values())
        while self._entries.get(self._heap[0][2]) is not self._heap[0]:
            heapq.heappop(self._heap)
        return self._heap[0][3]

    def _rescore(self, game: int) -> None:
        pairs = self.tallies.members[game]
        if not len(pairs):
            self._entries.pop(game, None)
            return
        scores = self.scores(pairs)
        top = scores.item(scores.argmax())
        tied = np.flatnonzero(scores == top)
        pair = pairs.item(tied[int(self.rng.random() * len(tied))])
        self._entries[game] = entry = (-top, self.rng.random(), game, pair)
        heapq.heappush(self._heap, entry)
