"""Elo ratings: one number an agent, which says nothing of cycles.

They are the pooled model's strengths with residuals and upsets switched off, which leaves the
Bradley-Terry model with an advantage for the first seat. A draw is half a win, and narrows the
interval more than half a win and half a loss would. The pooled prior keeps every rating finite,
and ties together agents that never met, with intervals as wide as that deserves.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from rcp_runner.stats.duels.pairings import Pairings
from rcp_runner.stats.duels.pooling import GameSums, Prior
from rcp_runner.stats.model.posterior import one_thread
from rcp_runner.stats.tallies import Floats, Mask

ELO = 400 / math.log(10)
"""Points to a unit of log odds."""
_STEPS = 15
_DEVIATIONS = float(ndtri(0.975))


class Elo(NamedTuple):
    """Ratings and their 95% intervals, about an average of 0. What is not active has NaN."""

    elo: Floats
    lower: Floats
    upper: Floats
    score: Floats
    """The plain mean reward, against whoever was met. NaN without a match."""
    matches: Floats


class Ratings(NamedTuple):
    """Arrays go by the numbers of the tallies."""

    of_pairs: Elo
    of_agents: Elo
    """The mean over games. Where an agent did not play, its rating is predicted."""
    advantage: Floats
    """By game, what the first seat is worth in Elo."""


def rate(pairings: Pairings, prior: Prior) -> Ratings:
    """The ratings of the active pairs and agents. Results against retired ones count."""
    tallies = pairings.tallies
    games = [game for game, pairs in enumerate(tallies.members) if len(pairs)]
    # Fixed residuals of a fifth of a point, rather than none, keep the arithmetic sound.
    habits = prior.habits._replace(residual=1e-6, residual_weight=1e30, upsets=0.0)
    plain = prior._replace(habits=habits)
    of_pairs, of_agents = (
        np.full((2, len(tallies.pairs)), np.nan),
        np.full((2, len(prior.usual)), np.nan),
    )
    advantage = np.full(len(tallies.games), np.nan)
    sums = GameSums(len(prior.usual))
    with one_thread():
        for fields, beliefs, precision in plain.beliefs(pairings, games, _STEPS):
            sums.add(fields, beliefs, plain, precision)
            inherited = plain.inherited(fields, beliefs, precision)
            covariance = beliefs.covariance + inherited @ inherited.swapaxes(1, 2)
            of_pairs[:, fields.pairs] = _centred(beliefs.strength, covariance, fields.active)
            advantage[fields.games] = ELO * beliefs.advantage
        if games:
            active = np.bincount(tallies.agent_of, tallies.active) > 0
            of_agents[:] = _centred(*_mean_over_games(prior, sums, len(games)), active)

    def by_agent(values: Floats) -> Floats:
        return np.bincount(tallies.agent_of, values * tallies.active).astype(float)

    return Ratings(
        of_pairs=_in_elo(of_pairs, tallies.total, tallies.count),
        of_agents=_in_elo(of_agents, by_agent(tallies.total), by_agent(tallies.count)),
        advantage=advantage,
    )


def _mean_over_games(prior: Prior, sums: GameSums, games: int) -> tuple[Floats, Floats]:
    """The posterior mean and covariance of all agents' strengths, averaged over the games."""
    covariance = prior.covariance / games
    unmoved = np.eye(len(prior.usual)) - covariance @ sums.information
    doubt = unmoved @ covariance + unmoved @ prior.usual_doubt @ unmoved.T
    return prior.usual + covariance @ sums.score, doubt


def _centred(strength: Floats, covariance: Floats, active: Mask) -> Floats:
    """Each strength less the active ones' average, and then the variance of that."""
    share = (active / active.sum(axis=-1, keepdims=True))[..., None, :]
    contrasts = np.eye(active.shape[-1]) - share
    variance = ((contrasts @ covariance) * contrasts).sum(axis=-1).clip(0)
    return np.where(active, [(contrasts @ strength[..., None])[..., 0], variance], np.nan)


def _in_elo(moments: Floats, total: Floats, matches: Floats) -> Elo:
    elo, radius = ELO * moments[0], ELO * _DEVIATIONS * np.sqrt(moments[1])
    score = total / np.where(matches > 0, matches, np.nan)
    return Elo(elo=elo, lower=elo - radius, upper=elo + radius, score=score, matches=matches.copy())
