"""The pooled model: a posterior for every pair's mean, with a prior learned from all the others.

A fit starts afresh from the tallies, so a resumed campaign has the model of an unbroken one.
docs/learning.md describes it.
"""

from collections.abc import Generator
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rcp_runner.stats.model.evidence import Evidence, campaign_dispersion, gather
from rcp_runner.stats.model.factors import Factors, Prediction, fit_factors
from rcp_runner.stats.model.priors import GRID, MOST_TOSSES, fit_priors, likelihood, priors_for
from rcp_runner.stats.tallies import Floats, Tallies

# Batches of about this many pairs stay in the processor's cache, and take a few milliseconds.
_BATCH_PAIRS = 1000


class Posterior(NamedTuple):
    """Has a row for each pair.

    The grid is too coarse for a much played pair. Its posterior has the shape of `mass`, narrowed
    by `scale` and moved from `grid_mean` to `mean`.
    """

    evidence: Evidence
    prediction: Prediction
    mass: Floats
    grid_mean: Floats
    scale: Floats
    mean: Floats


class Model(NamedTuple):
    """What a fit learned. It applies to later results and to pairs added since."""

    dispersion: float
    factors: Factors
    priors: Floats

    def posterior(self, tallies: Tallies, games: list[int]) -> Posterior:
        """The posteriors of the active pairs of `games`, each of which has some."""
        evidence = gather(tallies, games, self.dispersion)
        prediction = self.factors.predict(evidence)
        mass = priors_for(self.priors, prediction.mean)
        mass *= likelihood(evidence.mean, evidence.tosses)
        mass /= mass.sum(axis=1, keepdims=True)
        grid_mean = mass @ GRID
        share = MOST_TOSSES / np.maximum(evidence.tosses, MOST_TOSSES)
        mean = evidence.mean + (grid_mean - evidence.mean) * share
        return Posterior(evidence, prediction, mass, grid_mean, np.sqrt(share), mean)


def fit(tallies: Tallies) -> Model:
    """Fit to a campaign that has at least one active pair."""
    steps = fit_in_steps(tallies)
    while True:
        try:
            next(steps)
        except StopIteration as done:
            model: Model = done.value
            return model


def fit_in_steps(tallies: Tallies) -> Generator[None, None, Model]:
    """Like `fit`, pausing often. The tallies are read before the first pause, and not after."""
    dispersion = campaign_dispersion(tallies)
    evidence = gather(tallies, _active_games(tallies), dispersion)
    factors = yield from fit_factors(evidence, len(tallies.pairs), len(tallies.agents))
    yield
    played = evidence.tosses > 0
    prediction = factors.predict(evidence).mean[played]
    priors = yield from fit_priors(prediction, evidence.mean[played], evidence.tosses[played])
    return Model(dispersion, factors, priors)


def batches(tallies: Tallies) -> list[list[int]]:
    """The games that have active pairs, in lists of a convenient size."""
    games = _active_games(tallies)
    size = max(_BATCH_PAIRS * len(games) // max(tallies.active_pairs, 1), 1)
    return [games[start : start + size] for start in range(0, len(games), size)]


def one_thread() -> AbstractContextManager[object]:
    """Keeps BLAS off the workers' cores, where it would disturb timed matches."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1)
    return limit


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _active_games(tallies: Tallies) -> list[int]:
    return [game for game, pairs in enumerate(tallies.members) if len(pairs)]
