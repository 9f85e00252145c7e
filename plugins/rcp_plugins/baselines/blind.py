"""Allocators that take no notice of results."""

import numpy as np

from rcp_runner import Floats, IndexAllocator, Ints, RoundRobin


class Random(IndexAllocator):
    """Plays any pair, each with the same chance."""

    name = "random"

    def scores(self, pairs: Ints) -> Floats:
        return np.zeros(len(pairs))


class Uniform(IndexAllocator):
    """Plays the least-played pair, so that all get the same number of matches."""

    name = "uniform"
    goals = ("best", "top", "beats", "overall")
    in_tournaments = RoundRobin

    def scores(self, pairs: Ints) -> Floats:
        return -self.tallies.started(pairs)
