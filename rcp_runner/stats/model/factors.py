"""Predicts a pair's mean from the other pairs, by factor analysis.

A pair's mean is its agent's strength, plus its game's traits times its agent's loadings, plus a
residual. Traits are standard normal. Agents' profiles (strength, then loadings) are normal too,
with a learned centre and spread, so a factor that explains nothing fades away.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from rcp_runner.stats.model.evidence import Evidence
from rcp_runner.stats.tallies import Floats, Ints

_FACTORS = 5
_SWEEPS = 20
# What is assumed before any result: agents win half their matches and share one trait, the
# game's ease. The guesses count for one or two agents, and the residual's for a few pairs.
_USUAL_PROFILE = np.array([0.5, 0.1] + [0.0] * (_FACTORS - 1))
_USUAL_SPREAD = 0.01
_USUAL_RESIDUAL, _RESIDUAL_WEIGHT = 0.04, 100.0
# Real residuals have heavy tails. Without a floor, the most played pairs would decide the fit.
_LEAST_RESIDUAL = 0.012
_LEAST_TOSS_VARIANCE = 0.03


class Prediction(NamedTuple):
    """Has a row for each pair."""

    mean: Floats
    """From the other pairs alone."""
    loadings: Floats
    trait_covariance: Floats
    """Of the pair's game, given all its results."""
    residual: Floats
    """The variance that the traits leave unexplained."""
    reliance: Floats
    """How far the pair still rests on the traits: 1 if unplayed, falling to 0."""


class Factors(NamedTuple):
    """Rows are the pairs known at the fit, then the agents, then any agent added since.

    A pair's row is its agent's, as it would be without that pair's own results.
    """

    known_pairs: int
    toss_variance: float
    profiles: Floats
    residual: Floats

    def predict(self, evidence: Evidence) -> Prediction:
        pairs, game, starts = evidence.pairs, evidence.game, evidence.starts
        rows = np.where(pairs < self.known_pairs, pairs, self.known_pairs + evidence.agent)
        profiles = self.profiles.take(rows, axis=0, mode="clip")
        residual = self.residual.take(rows, mode="clip")
        surprise, loadings = evidence.mean - profiles[:, 0], profiles[:, 1:]
        weight = _weights(evidence.tosses, self.toss_variance, residual)
        weighted = loadings * weight[:, None]
        precision = np.add.reduceat(weighted[:, :, None] * loadings[:, None, :], starts)
        covariance = np.linalg.inv(precision + np.eye(_FACTORS)).astype(float, copy=False)[game]
        gain = _times(covariance, loadings)
        fitted = _dot(gain, np.add.reduceat(weighted * surprise[:, None], starts)[game])
        left_out = evidence.mean - (surprise - fitted) / (1 - _dot(gain, weighted))
        return Prediction(left_out, loadings, covariance, residual, 1 - weight * residual)


def fit_factors(evidence: Evidence, pairs: int, agents: int) -> Generator[None, None, Factors]:
    """Variational EM: regress each agent on its games' traits, then each game on its agents'."""
    played = evidence.tosses > 0
    game, agent = evidence.game[played], evidence.agent[played]
    mean, tosses = evidence.mean[played], evidence.tosses[played]
    games = len(evidence.starts)
    by_agent, by_game = _Sums(agent, agents + 1, game), _Sums(game, games, agent)
    seen = by_agent.present

    # The first trait is always 1, and carries the strength. Starting from games' traits, rather
    # than agents' profiles, keeps agents with equal results exactly tied.
    traits = np.random.default_rng(0).normal(size=(games, _FACTORS + 1))
    ease = np.bincount(game, mean - 0.5, games) / (np.bincount(game, minlength=games) + 1)
    traits[:, 0], traits[:, 1] = 1, (ease - ease.mean()) / (ease.std() + 0.01)
    trait_doubt = np.zeros((games, _FACTORS + 1, _FACTORS + 1))
    centre, spread = _USUAL_PROFILE.copy(), np.full(_FACTORS + 1, 0.01)
    toss_variance, residual = 0.2, _USUAL_RESIDUAL
    for _ in range(_SWEEPS):
        yield
        weight = _weights(tosses, toss_variance, residual)

        moments = by_agent(weight, _outer(traits) + trait_doubt)
        profile_doubt = np.linalg.inv(moments + np.diag(1 / spread))
        profiles = _times(profile_doubt, by_agent(weight * mean, traits) + centre / spread)
        doubts = np.einsum("aii->ai", profile_doubt)[seen]
        freedom = (1 - doubts / spread).sum()
        last_traits = traits

        moments = by_game(weight, _outer(profiles) + profile_doubt)
        trait_doubt[:, 1:, 1:] = np.linalg.inv(moments[:, 1:, 1:] + np.eye(_FACTORS))
        traits = _times(trait_doubt, by_game(weight * mean, profiles) - moments[:, 0])
        traits[:, 0] = 1
        freedom += games * _FACTORS - np.einsum("gii->", trait_doubt)

        centre[:2] = (profiles[seen].sum(axis=0) + _USUAL_PROFILE)[:2] / (len(seen) + 1)
        scatter = ((profiles[seen] - centre) ** 2 + doubts).sum(axis=0)
        spread = (scatter + 2 * _USUAL_SPREAD) / (len(seen) + 2)

        # With the right residual, weighted squared errors add up to the degrees of freedom left.
        fitted = _dot(traits[game], profiles[agent])
        excess = (weight * (mean - fitted) ** 2).sum() - (len(mean) - freedom)
        pull = _RESIDUAL_WEIGHT * (_USUAL_RESIDUAL - residual)
        residual += (excess + pull) / (weight.sum() + _RESIDUAL_WEIGHT)
        residual = max(residual, _LEAST_RESIDUAL)
        coin_variance = ((fitted * (1 - fitted)).clip(0).sum() + 0.25) / (len(mean) + 1)
        toss_variance = max(coin_variance - residual, _LEAST_TOSS_VARIANCE)

    rows = np.concatenate([np.full(pairs, agents), np.arange(agents + 1)])
    rows[evidence.pairs] = evidence.agent
    factors = Factors(pairs, toss_variance, profiles[rows], np.full(len(rows), residual))
    # Take each pair back out of its agent's last regression.
    gain = _times(profile_doubt[agent], last_traits[game])
    variance = _dot(gain, last_traits[game])
    kept = 1 - weight * variance
    error = mean - _dot(last_traits[game], profiles[agent])
    factors.profiles[evidence.pairs[played]] -= gain * (weight * error / kept)[:, None]
    factors.residual[evidence.pairs[played]] += variance / kept
    return factors


class _Sums:
    """For each of `size` groups, a weighted sum over its pairs of their partners' values."""

    def __init__(self, group: Ints, size: int, partner: Ints) -> None:
        self._order = group.argsort(kind="stable")
        self.present, self._starts = np.unique(group[self._order], return_index=True)
        self._partner = partner[self._order]
        self._size = size

    def __call__(self, weight: Floats, values: Floats) -> Floats:
        # Pairs run along the last axis, where `reduceat` is fastest.
        terms = values.T.take(self._partner, axis=-1)
        terms *= weight[self._order]
        sums = np.zeros((self._size, *values.shape[1:]))
        sums[self.present] = np.add.reduceat(terms, self._starts, axis=-1).T
        return sums


def _weights(tosses: Floats, toss_variance: float, residual: Floats | float) -> Floats:
    """One over the variance of each pair's observed mean about the factors' prediction."""
    return tosses / (toss_variance + tosses * residual)


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None, :]


def _times(matrices: Floats, vectors: Floats) -> Floats:
    product: Floats = np.einsum("nij,nj->ni", matrices, vectors)
    return product


def _dot(left: Floats, right: Floats) -> Floats:
    product: Floats = np.einsum("ni,ni->n", left, right)
    return product
