"""Allocators that spend each match where the pooled model expects it to remove most regret."""

from typing import Any

import numpy as np

from rcp_runner import IndexAllocator
from rcp_runner.allocation.costs import CostModel
from rcp_runner.allocation.model import GRID, Model, Posterior, active_games, fit
from rcp_runner.allocation.tallies import Floats, Ints

_REFIT_GROWTH = 1.1


def value(posterior: Posterior, in_flight: Floats) -> Floats:
    mean, mass = posterior.mean, posterior.mass
    if len(mean) == 1:
        return np.zeros(1)
    second, leader = mean.argsort()[-2:]
    deviation = (GRID - posterior.grid_mean[:, None]) * posterior.scale[:, None]
    variance = np.einsum("pc,pc,pc->p", mass, deviation, deviation)
    gap = mean[leader] - mean
    gap[leader] = mean[leader] - mean[second]
    deviation[leader] *= -1
    gain = np.einsum("pc,pc->p", mass, np.maximum(deviation - gap[:, None], 0))
    matches = mean * (1 - mean) * posterior.evidence.dispersion / variance
    return gain / matches * (matches / (matches + in_flight)) ** 3


class Pooled(IndexAllocator):
    """Learns which agents do well in which kinds of game, and needs no sweep over all pairs."""

    name = "pooled"

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._model: Model | None = None
        self._fitted_at = 0

    def choose(self) -> int:
        if self._model is None or self.tallies.matches > self._fitted_at * _REFIT_GROWTH + 10:
            self._model = fit(self.tallies)
            self._fitted_at = self.tallies.matches
            self.rescore_all()
        return super().choose()

    def scores(self, pairs: Ints) -> Floats:
        assert self._model
        return value(self._model.posterior(self.tallies, [pairs]), self.tallies.in_flight[pairs])

    def estimates(self) -> Floats:
        estimates = np.full(len(self.tallies.pairs), -np.inf)
        if games := active_games(self.tallies):
            posterior = (self._model or fit(self.tallies)).posterior(self.tallies, games)
            estimates[posterior.evidence.pairs] = posterior.mean
        return estimates


class PooledCost(Pooled):
    """Like `pooled`, but for each second of compute rather than each match."""

    name = "pooled-cost"

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._costs = CostModel(self.tallies)

    def choose(self) -> int:
        if self._costs.refit():
            self.rescore_all()
        return super().choose()

    def scores(self, pairs: Ints) -> Floats:
        return super().scores(pairs) / self._costs.expected(pairs)
