"""Finds the game with the highest priority, and is fair to ties."""

import heapq
import math

import numpy as np

_Entry = tuple[float, float, int]
"""Minus the priority, the time at which the game wins a tie, and the game."""

_BITS_KEPT = 40


class GameQueue:
    """Among tied games, each comes first with a chance in proportion to its weight.

    They race on exponential clocks, one for each priority. Those have no memory, so a game keeps
    its drawn time until it changes, and having waited neither helps nor harms it.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._heap: list[_Entry] = []
        self._entries: dict[int, _Entry] = {}
        self._clocks: dict[float, float] = {}

    def put(self, game: int, priority: float, weight: int) -> None:
        rank = -_rounded(priority)
        time = self._clocks.get(rank, 0.0) + self._rng.standard_exponential() / weight
        self._entries[game] = entry = (rank, time, game)
        heapq.heappush(self._heap, entry)

    def remove(self, game: int) -> None:
        self._entries.pop(game, None)

    def first(self) -> int:
        """The caller puts this game again before the next call."""
        if len(self._heap) + len(self._clocks) > 4 * len(self._entries) + 64:
            self._heap = sorted(self._entries.values())
            self._clocks = {r: self._clocks[r] for r, _, _ in self._heap if r in self._clocks}
        while self._entries.get(self._heap[0][2]) is not self._heap[0]:
            heapq.heappop(self._heap)
        rank, time, game = self._heap[0]
        self._clocks[rank] = time
        return game


def _rounded(value: float) -> float:
    """Joins values that are equal on paper but were computed in different ways."""
    if math.isinf(value):
        return value
    fraction, exponent = math.frexp(value)
    return math.ldexp(round(fraction * 2**_BITS_KEPT), exponent - _BITS_KEPT)
