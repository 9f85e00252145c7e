"""The pooled model: a posterior for every pair's mean, with a prior learned from all the others."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from rcp_runner.allocation.evidence import Evidence, campaign_dispersion, gather
from rcp_runner.allocation.factors import Factors, fit_factors
from rcp_runner.allocation.tallies import Floats, Ints, Tallies

CELLS = 64
ANGLES = (np.arange(CELLS) + 0.5) * np.pi / 2 / CELLS
GRID = np.sin(ANGLES) ** 2
_LOG_GRID = np.log([GRID, 1 - GRID])
_MOST_TOSSES = 600.0
_KNOTS = np.linspace(0, 1, 13)
_SWEEPS = 20
_PSEUDO = 5.0
_BASE_K = 2.0
_SMOOTH = 0.7


class Posterior(NamedTuple):
    evidence: Evidence
    mass: Floats
    mean: Floats
    grid_mean: Floats
    scale: Floats


class Model(NamedTuple):
    dispersion: float
    factors: Factors
    priors: Floats

    def posterior(self, tallies: Tallies, games: list[Ints]) -> Posterior:
        evidence = gather(tallies, games, self.dispersion)
        mass = _knot_weights(*self.factors.predict(evidence)) @ self.priors
        mass *= _likelihood(evidence)
        mass /= mass.sum(axis=1, keepdims=True)
        grid_mean = mass @ GRID
        share = _MOST_TOSSES / np.maximum(evidence.tosses, _MOST_TOSSES)
        mean = evidence.mean + (grid_mean - evidence.mean) * share
        return Posterior(evidence, mass, mean, grid_mean, np.sqrt(share))


def active_games(tallies: Tallies) -> list[Ints]:
    return [pairs for pairs in tallies.members if len(pairs)]


def fit(tallies: Tallies) -> Model:
    steps = fit_in_steps(tallies)
    while True:
        try:
            next(steps)
        except StopIteration as done:
            return done.value


def fit_in_steps(tallies: Tallies) -> Generator[None, None, Model]:
    dispersion = campaign_dispersion(tallies)
    evidence = gather(tallies, active_games(tallies), dispersion)
    factors = yield from fit_factors(evidence, len(tallies.pairs), len(tallies.agents))
    played = evidence.tosses > 0
    weights = _knot_weights(*factors.predict(evidence))[played].astype(np.float32)
    yield
    likelihood = _likelihood(evidence)[played].astype(np.float32)
    base = GRID ** (0.5 + _BASE_K * _KNOTS[:, None]) * (1 - GRID) ** (
        0.5 + _BASE_K * (1 - _KNOTS[:, None])
    )
    base /= np.sqrt(GRID * (1 - GRID)) ** 0.5
    base /= base.sum(axis=1, keepdims=True)
    blur = np.exp(-0.5 * (np.subtract.outer(np.arange(CELLS), np.arange(CELLS)) / _SMOOTH) ** 2)
    blur /= blur.sum(axis=1, keepdims=True)
    priors = base
    for _ in range(_SWEEPS):
        yield
        chance = np.einsum("pk,pk->p", likelihood @ priors.T.astype(np.float32), weights)
        counts = priors * ((weights / chance[:, None]).T @ likelihood)
        priors = counts @ blur + _PSEUDO * base
        priors /= priors.sum(axis=1, keepdims=True)
    return Model(dispersion, factors, priors)


def _knot_weights(prediction: Floats, variance: Floats) -> Floats:
    return np.maximum(1 - np.abs(prediction.clip(0, 1)[:, None] - _KNOTS) * (len(_KNOTS) - 1), 0)


def _likelihood(evidence: Evidence) -> Floats:
    tosses = np.minimum(evidence.tosses, _MOST_TOSSES)
    wins = tosses * evidence.mean
    log = np.array([wins, tosses - wins]).T @ _LOG_GRID
    log -= log.max(axis=1, keepdims=True)
    return np.exp(np.maximum(log, -50, out=log), out=log)
