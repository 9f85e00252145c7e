"""Predicts a pair's mean from the other pairs, by factor analysis.

A pair's mean is its agent's strength, plus its game's traits times its agent's loadings, plus a
residual. Traits are standard normal. Agents' profiles (strength and loadings) are normal too, with
a learned centre and spread, so a factor that explains nothing fades away.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from rcp_runner.allocation.evidence import Evidence
from rcp_runner.allocation.tallies import Floats

_FACTORS = 6
_SWEEPS = 12
_TOSS_VARIANCE = 0.18
_LEAST_RESIDUAL = 0.002
_VB = 1.0
_SPREAD_PRIOR = 0.003
_RESIDUAL_SHRINK = 1e4


class Factors(NamedTuple):
    """Rows are the pairs known at the fit, then the agents, then an agent never seen.

    A pair's row is its agent's, as it would be without that pair's own results.
    """

    known_pairs: int
    profiles: Floats
    """The strength, then the loadings."""
    residual: Floats
    """The variance that the game's traits leave unexplained."""

    def predict(self, evidence: Evidence) -> tuple[Floats, Floats]:
        """The mean and variance of each pair's prediction, its own results left out."""
        pairs, game, starts = evidence.pairs, evidence.game, evidence.starts
        rows = np.where(pairs < self.known_pairs, pairs, self.known_pairs + evidence.agent)
        profiles = self.profiles.take(rows, axis=0, mode="clip")
        residual = self.residual.take(rows, mode="clip")
        strength, loadings = profiles[:, 0], profiles[:, 1:]
        weight = _weights(evidence, residual)
        weighted = loadings * weight[:, None]
        precision = np.add.reduceat(np.einsum("pi,pj->pij", weighted, loadings), starts)
        covariance = np.linalg.inv(precision + np.eye(loadings.shape[1]))
        surprise = evidence.mean - strength
        pull = np.add.reduceat(weighted * surprise[:, None], starts)
        gain = np.einsum("pij,pj->pi", covariance[game], loadings)
        fitted = np.einsum("pi,pi->p", gain, pull[game])
        variance = np.einsum("pi,pi->p", gain, loadings)
        kept = 1 - weight * variance
        return evidence.mean - (surprise - fitted) / kept, variance / kept + residual


def fit_factors(evidence: Evidence, pairs: int, agents: int) -> Generator[None, None, Factors]:
    """Variational EM over games and agents in turn. Yields between sweeps."""
    from scipy.sparse import csr_array

    game, agent, mean = evidence.game, evidence.agent, evidence.mean
    size = _FACTORS + 1
    table = csr_array(
        (np.zeros(len(game)), agent, np.append(evidence.starts, len(game))),
        shape=(len(evidence.starts), agents + 1),
    )
    transposed = table.T

    def by_game(weight: Floats, of_agents: Floats) -> Floats:
        table.data = weight
        return (table @ of_agents.reshape(agents + 1, -1)).reshape(-1, *of_agents.shape[1:])

    def by_agent(weight: Floats, of_games: Floats) -> Floats:
        transposed.data = weight
        return (transposed @ of_games.reshape(len(of_games), -1)).reshape(-1, *of_games.shape[1:])

    centre = np.zeros(size)
    centre[:2] = 0.5, 0.15
    spread = np.full(size, 0.01)
    profiles = centre + np.random.default_rng(0).normal(0, 0.05, (agents + 1, size)) * (centre == 0)
    doubt = np.zeros((agents + 1, size, size))
    residual = np.full(agents + 1, 0.02)
    played = np.bincount(agent, evidence.tosses, agents + 1) > 0
    for _ in range(_SWEEPS):
        weight = _weights(evidence, residual[agent])

        moments = by_game(weight, _outer(profiles) + _VB * doubt)
        covariance = np.zeros_like(moments)
        covariance[:, 1:, 1:] = np.linalg.inv(moments[:, 1:, 1:] + np.eye(_FACTORS))
        traits = _times(covariance, by_game(weight * mean, profiles) - moments[:, 0])
        traits[:, 0] = 1

        moments = by_agent(weight, _outer(traits) + covariance)
        doubt = np.linalg.inv(moments + np.diag(1 / spread))
        profiles = _times(doubt, by_agent(weight * mean, traits) + centre / spread)

        centre[:2] = (profiles[played, :2].sum(0) + (0.5, 0.1)) / (played.sum() + 1)
        scatter = (profiles - centre) ** 2 + np.einsum("aii->ai", doubt)
        spread = (scatter[played].sum(0) + 2 * _SPREAD_PRIOR) / (played.sum() + 2)

        error = mean - np.einsum("pi,pi->p", traits[game], profiles[agent])
        squared = weight * weight
        information = np.bincount(agent, squared, agents + 1)
        score = np.bincount(agent, squared * error**2 - weight, agents + 1)
        score += np.einsum("aij,aij->a", by_agent(squared, covariance), _outer(profiles))
        score += np.einsum("aij,aij->a", by_agent(squared, _outer(traits)), doubt)
        target = information * residual + score
        usual = (target.sum() + 0.04 * 1e3) / (information.sum() + 1e3)
        residual = (target + usual * _RESIDUAL_SHRINK) / (information + _RESIDUAL_SHRINK)
        residual = np.maximum(residual, _LEAST_RESIDUAL)
        yield

    rows = np.concatenate([np.full(pairs, agents), np.arange(agents + 1)])
    rows[evidence.pairs] = agent
    factors = Factors(pairs, profiles[rows], residual[rows])
    gain = _times(doubt[agent], traits[game])
    variance = np.einsum("pi,pi->p", gain, traits[game])
    kept = 1 - weight * variance
    factors.profiles[evidence.pairs] -= gain * (weight * error / kept)[:, None]
    factors.residual[evidence.pairs] += variance / kept
    return factors


def _weights(evidence: Evidence, residual: Floats) -> Floats:
    """One over the variance of each pair's observed mean about the factors' prediction."""
    return evidence.tosses / (_TOSS_VARIANCE + evidence.tosses * residual)


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None, :]


def _times(matrices: Floats, vectors: Floats) -> Floats:
    product: Floats = np.einsum("nij,nj->ni", matrices, vectors)
    return product
