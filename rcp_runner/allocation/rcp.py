"""Regret Change Potential: Algorithm 1 of "Best Agent Identification for General Game Playing"."""

import numpy as np
from pydantic import Field

from rcp_runner import settings as base
from rcp_runner.allocation.index import IndexAllocator
from rcp_runner.allocation.intervals import wilson
from rcp_runner.allocation.tallies import Floats, Ints


class Rcp(IndexAllocator):
    """Plays the pair whose interval could most change its game's regret."""

    name = "rcp"

    class Settings(base.Settings):
        alpha: float = Field(0.05, gt=0, lt=1)
        """One minus the intervals' confidence level."""

    def scores(self, pairs: Ints) -> Floats:
        mean = self.tallies.mean[pairs]
        count = self.tallies.count[pairs] + self.tallies.in_flight[pairs]
        lower, upper = wilson(mean, count, self.settings.alpha)
        best = mean.max()
        leaders = mean == best
        rise, fall = upper - best, best - lower
        potential = np.where(leaders, np.maximum(rise, fall) if leaders.sum() > 1 else fall, rise)
        return np.where(count == 0, np.inf, potential)
