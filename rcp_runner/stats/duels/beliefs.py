"""What each game's results say of its agents' strengths and of its pairings, given a prior.

In the first seat, a's expected reward against b is

    logistic(strength[a] - strength[b] + residual[a, b] + advantage)

Residuals are normal, with a variance for each game. They are what lets a cycle show. A few
pairings are upsets instead: their means owe nothing to strengths, and say nothing of them.
Each step replaces a pairing's likelihood with a normal one of the same expected slope and
curvature, and solves the game exactly.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln, expit, logit

from rcp_runner.stats.duels.fields import Fields, laplacian
from rcp_runner.stats.duels.pairings import ADVANTAGE
from rcp_runner.stats.tallies import Floats

UPSET_PRIOR = 0.5
"""An upset's mean is Beta with this on both sides."""
# The campaign's residual variance counts in a game for this many well-played pairings.
_RESIDUAL_WEIGHT = 4.0
# Newton's method overshoots from the logistic's flat tails, so steps in log odds are capped.
_LONGEST_STEP = 1.5


class Habits(NamedTuple):
    """What games have in common, besides their agents' strengths."""

    residual: float = 0.1
    """The usual variance of a residual."""
    upsets: float = 0.02
    """The share of pairings that are upsets."""
    advantage: float = 0.0
    advantage_variance: float = 0.25


class Beliefs(NamedTuple):
    """About the G games, K agents and E pairings of a `Fields`. All is in log odds."""

    strength: Floats
    """G by K."""
    covariance: Floats
    advantage: Floats
    """By game, as are the next two."""
    advantage_doubt: Floats
    residual: Floats
    edge: Floats
    """By pairing, as is the rest: the low side's strength less the high's, plus the residual."""
    edge_doubt: Floats
    reliance: Floats
    """How far the edge still rests on the strengths: 1 if unplayed, falling to 0."""
    upset: Floats
    """The chance that the pairing is one."""
    residual_squares: Floats
    residual_freedom: Floats
    """Summed over pairings, the squares over this estimate the residuals' variance."""


def flattening(variance: Floats) -> Floats:
    """The mean of logistic(x), for normal x, is nearly the logistic of its mean times this."""
    return 1 / np.sqrt(1 + np.pi / 8 * variance)


def first_guess(fields: Fields, habits: Habits) -> Beliefs:
    """Each pairing as its own results suggest, for `refine` to start from."""
    tosses, games = fields.tosses.sum(axis=1), np.ones(len(fields.games))
    mean, nothing = (fields.wins.sum(axis=1) + 1) / (tosses + 2), np.zeros(len(tosses))
    return Beliefs(
        strength=np.zeros(0),
        covariance=np.zeros(0),
        advantage=habits.advantage * games,
        advantage_doubt=habits.advantage_variance * games,
        residual=habits.residual * games,
        edge=logit(mean),
        edge_doubt=1 / (1 + tosses * mean * (1 - mean)),
        reliance=nothing,
        upset=nothing,
        residual_squares=nothing,
        residual_freedom=nothing,
    )


def refine(
    fields: Fields, beliefs: Beliefs, prior_mean: Floats, prior_precision: Floats, habits: Habits
) -> Beliefs:
    """One step towards the posterior. The prior is of the strengths: G by K, and G by K by K."""
    game, low, high = fields.game, fields.low, fields.high
    ordinary = 1 - beliefs.upset
    residual = fields.by_game(beliefs.residual_squares) + _RESIDUAL_WEIGHT * habits.residual
    residual /= fields.by_game(beliefs.residual_freedom) + _RESIDUAL_WEIGHT
    spread = residual[game]

    # The normal stand-in for each pairing's likelihood: exp(pull * edge - weight * edge^2 / 2).
    flat = flattening(beliefs.edge_doubt)[:, None]
    seats = beliefs.advantage[game, None] * ADVANTAGE
    expected = expit((beliefs.edge[:, None] + seats) * flat)
    curvature = fields.tosses * expected * (1 - expected) * flat
    surprise = fields.wins - fields.tosses * expected
    weight = curvature.sum(axis=1)
    pull = weight * beliefs.edge + surprise.sum(axis=1)

    # With the residuals integrated out, it bears on the difference of two strengths.
    reliance = 1 / (1 + spread * weight)
    tie, tug = ordinary * reliance * weight, ordinary * reliance * pull
    covariance = np.linalg.inv(prior_precision + laplacian(fields.square(tie, tie)))
    forces = prior_precision @ prior_mean[..., None] + fields.by_side(tug)[..., None]
    strength = (covariance @ forces)[..., 0]

    # What all the other pairings predict of each, and then what its own results add.
    doubt = covariance[game, low, low] + covariance[game, high, high]
    doubt -= 2 * covariance[game, low, high]
    others = 1 - tie * doubt
    predicted = (strength[game, low] - strength[game, high] - doubt * tug) / others
    predicted_doubt = doubt / others + spread
    edge_doubt = 1 / (1 / predicted_doubt + weight)
    step = edge_doubt * (predicted / predicted_doubt + pull) - beliefs.edge
    step = np.minimum(np.maximum(step, -_LONGEST_STEP), _LONGEST_STEP)
    upset = _upset_chance(fields, predicted[:, None] + seats, predicted_doubt, habits.upsets)

    # The advantage takes a Newton step, knowing that the edges move with it.
    lean = curvature @ ADVANTAGE
    information = curvature @ ADVANTAGE**2 - lean**2 * edge_doubt
    advantage_doubt = 1 / (fields.by_game(ordinary * information) + 1 / habits.advantage_variance)
    slope = fields.by_game(ordinary * (surprise @ ADVANTAGE - lean * step))
    slope -= (beliefs.advantage - habits.advantage) / habits.advantage_variance
    shift = np.minimum(np.maximum(slope * advantage_doubt, -_LONGEST_STEP), _LONGEST_STEP)

    share = spread / predicted_doubt
    return Beliefs(
        strength=strength,
        covariance=covariance,
        advantage=beliefs.advantage + shift,
        advantage_doubt=advantage_doubt,
        residual=residual,
        edge=beliefs.edge + step - lean * edge_doubt * shift[game],
        edge_doubt=edge_doubt,
        reliance=reliance,
        upset=upset,
        residual_squares=(1 - upset) * (share * (beliefs.edge + step - predicted)) ** 2,
        residual_freedom=(1 - upset) * share * weight * edge_doubt,
    )


def concentration(mean: Floats, doubt: Floats) -> Floats:
    """The tosses behind a Beta distribution with this mean, and this variance in log odds."""
    return 1 + 1 / (doubt * mean * (1 - mean) + 1e-9)


def _upset_chance(fields: Fields, predicted: Floats, doubt: Floats, share: float) -> Floats:
    """Compares two beta-binomial chances of each pairing's results: as predicted, and as upset."""
    tosses, wins = fields.tosses.sum(axis=1), fields.wins.sum(axis=1)
    losses = np.maximum(tosses - wins, 0)
    by_seating = expit(predicted * flattening(doubt)[:, None])
    mean = ((by_seating * fields.tosses).sum(axis=1) + 1e-6) / (tosses + 2e-6)
    sure = concentration(mean, doubt)
    won, lost = mean * sure, (1 - mean) * sure
    as_predicted = betaln(won + wins, lost + losses) - betaln(won, lost)
    as_upset = betaln(UPSET_PRIOR + wins, UPSET_PRIOR + losses) - betaln(UPSET_PRIOR, UPSET_PRIOR)
    chance: Floats = expit(logit(share) + as_upset - as_predicted)
    return chance
