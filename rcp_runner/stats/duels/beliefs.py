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
import scipy

from rcp_runner.stats.duels.fields import Fields, laplacian
from rcp_runner.stats.duels.pairings import ADVANTAGE
from rcp_runner.stats.tallies import Floats

UPSET_PRIOR = 0.5
"""An upset's mean is Beta with this on both sides."""
# Newton's method overshoots from the logistic's flat tails, so two distances in log odds are
# capped: a step's, and that to which any results seem to point.
_LONGEST_STEP, _FURTHEST_PULL = 1.5, 4.0
_EITHER_SEAT = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 0]])


class Habits(NamedTuple):
    """What games have in common, besides their agents' strengths."""

    residual: float = 0.1
    """The usual variance of a residual."""
    residual_weight: float = 4.0
    """For how many well-played pairings that counts in each game."""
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
    """The variance of its log odds as it was seated."""
    seating_doubt: Floats
    """What the edge's variance gains where the advantage could explain uneven seats' results."""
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
        edge=scipy.special.logit(mean),
        edge_doubt=1 / (1 + tosses * mean * (1 - mean)),
        seating_doubt=nothing,
        reliance=nothing,
        upset=nothing + habits.upsets,
        residual_squares=nothing,
        residual_freedom=nothing,
    )


class _Likelihood(NamedTuple):
    """A normal stand-in for each pairing's likelihood, as the product of two independent parts.

    One is exp(pull * y - weight * y^2 / 2), where y = edge + lean * advantage is the log odds as
    the pairing was seated. The other is the same in the advantage alone, and needs both seats.
    """

    weight: Floats
    pull: Floats
    lean: Floats
    seat_weight: Floats
    seat_pull: Floats


def refine(
    fields: Fields, beliefs: Beliefs, prior_mean: Floats, prior_precision: Floats, habits: Habits
) -> Beliefs:
    """One step towards the posterior. The prior is of the strengths: G by K, and G by K by K."""
    game, low, high = fields.game, fields.low, fields.high
    residual = fields.by_game(beliefs.residual_squares) + habits.residual_weight * habits.residual
    residual /= fields.by_game(beliefs.residual_freedom) + habits.residual_weight
    spread, ordinary = residual[game], 1 - beliefs.upset
    weight, pull, lean, seat_weight, seat_pull = _likelihood(fields, beliefs)

    # The residuals are integrated out, and then the advantage, which leaves the strengths.
    reliance = 1 / (1 + spread * weight)
    tie, tug = ordinary * reliance * weight, ordinary * reliance * pull
    seat_precision = fields.by_game(tie * lean**2 + ordinary * seat_weight)
    seat_precision += 1 / habits.advantage_variance
    advantage = fields.by_game(tug * lean + ordinary * seat_pull)
    advantage = (advantage + habits.advantage / habits.advantage_variance) / seat_precision
    link = fields.by_side(tie * lean)[..., None]
    drag = link / seat_precision[:, None, None]
    precision = prior_precision + laplacian(fields.square(tie, tie)) - link * drag.swapaxes(1, 2)
    covariance = np.linalg.inv(precision).astype(float, copy=False)
    forces = prior_precision @ prior_mean[..., None] + fields.by_side(tug)[..., None]
    strength = (covariance @ (forces - link * advantage[:, None, None]))[..., 0]
    with_advantage = -(covariance @ drag)[..., 0]
    advantage -= (drag[..., 0] * strength).sum(axis=1)
    advantage_doubt = 1 / seat_precision - (drag[..., 0] * with_advantage).sum(axis=1)

    # What all the other pairings predict of each as it was seated, and what its own results add.
    seated = lean * advantage[game]
    seated_doubt = lean**2 * advantage_doubt[game]
    crossed = 2 * lean * (with_advantage[game, low] - with_advantage[game, high])
    doubt = covariance[game, low, low] + covariance[game, high, high]
    doubt += seated_doubt + crossed - 2 * covariance[game, low, high]
    others = np.maximum(1 - tie * doubt, 1e-12)
    predicted = (strength[game, low] - strength[game, high] + seated - doubt * tug) / others
    predicted_doubt = doubt / others + spread
    edge_doubt = 1 / (1 / predicted_doubt + weight)
    odds = edge_doubt * (predicted / predicted_doubt + pull)
    by_seating = (predicted - seated)[:, None] + advantage[game, None] * ADVANTAGE
    upset = _upset_chance(fields, by_seating, predicted_doubt, habits.upsets)
    # Taken whole, the chances of two pairings that contradict each other would swap at each step.
    upset = (upset + beliefs.upset) / 2

    share = spread / predicted_doubt
    return Beliefs(
        strength=strength,
        covariance=covariance,
        advantage=_towards(beliefs.advantage, advantage),
        advantage_doubt=advantage_doubt,
        residual=residual,
        edge=_towards(beliefs.edge, odds - seated),
        edge_doubt=edge_doubt,
        seating_doubt=np.maximum(
            (1 - reliance) * ((1 - reliance) * seated_doubt - reliance * crossed), 0
        ),
        reliance=reliance,
        upset=upset,
        residual_squares=(1 - upset) * (share * (odds - predicted)) ** 2,
        residual_freedom=(1 - upset) * share * weight * edge_doubt,
    )


def _likelihood(fields: Fields, beliefs: Beliefs) -> _Likelihood:
    flat, advantage = flattening(beliefs.edge_doubt)[:, None], beliefs.advantage[fields.game]
    odds = beliefs.edge[:, None] + advantage[:, None] * ADVANTAGE
    expected = scipy.special.expit(odds * flat)
    slopes = _with_unseated(expected * (1 - expected))
    surprise = fields.wins - fields.tosses * _with_unseated(expected)
    weights = np.maximum(fields.tosses * slopes * flat, abs(surprise) / _FURTHEST_PULL)
    pulls = weights * odds + surprise
    weight, pull = weights.sum(axis=1), pulls.sum(axis=1)
    lean = weights @ ADVANTAGE / (weight + 1e-300)
    return _Likelihood(
        weight=weight,
        pull=pull,
        lean=lean,
        seat_weight=weights @ ADVANTAGE**2 - weight * lean**2,
        seat_pull=pulls @ ADVANTAGE - pull * lean,
    )


def _with_unseated(by_seating: Floats) -> Floats:
    """A match of unknown seat is as likely to have been from either."""
    filled: Floats = by_seating @ _EITHER_SEAT
    return filled


def _towards(start: Floats, target: Floats) -> Floats:
    return np.minimum(np.maximum(target, start - _LONGEST_STEP), start + _LONGEST_STEP)


def concentration(mean: Floats, doubt: Floats) -> Floats:
    """The tosses behind a Beta distribution with this mean, and this variance in log odds."""
    return 1 + 1 / (doubt * mean * (1 - mean) + 1e-9)


def _upset_chance(fields: Fields, predicted: Floats, doubt: Floats, share: float) -> Floats:
    """Compares two beta-binomial chances of each pairing's results: as predicted, and as upset."""
    tosses, wins = fields.tosses.sum(axis=1), fields.wins.sum(axis=1)
    losses = np.maximum(tosses - wins, 0)
    by_seating = _with_unseated(scipy.special.expit(predicted * flattening(doubt)[:, None]))
    mean = ((by_seating * fields.tosses).sum(axis=1) + 1e-6) / (tosses + 2e-6)
    sure = concentration(mean, doubt)
    won, lost = mean * sure, (1 - mean) * sure
    betaln = scipy.special.betaln
    as_predicted = betaln(won + wins, lost + losses) - betaln(won, lost)
    as_upset = betaln(UPSET_PRIOR + wins, UPSET_PRIOR + losses) - betaln(UPSET_PRIOR, UPSET_PRIOR)
    chance: Floats = scipy.special.expit(scipy.special.logit(share) + as_upset - as_predicted)
    return chance
