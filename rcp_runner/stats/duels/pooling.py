"""Learns, from all games together, the prior with which each game starts.

A game's strengths are normal about the agents' usual ones. Their covariance has three parts: each
agent's own ups and downs, the game's reward for skill, which stretches all strengths alike, and
whatever else agents are seen to share. A fit starts afresh from the sums, so a resumed campaign
has the model of an unbroken one.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from rcp_runner.stats.duels.beliefs import Beliefs, Habits, first_guess, refine
from rcp_runner.stats.duels.fields import Fields, campaign_dispersion, fields_of
from rcp_runner.stats.duels.pairings import Pairings
from rcp_runner.stats.model.posterior import one_thread
from rcp_runner.stats.model.steps import Steps, finish
from rcp_runner.stats.tallies import Floats

_SWEEPS, _STEPS_A_GAME = 10, 5
# Variances are left alone until the means have found their place.
_SETTLING_SWEEPS = 2
# MacKay's update is quadratic, and would run away on results that contradict each other.
_FASTEST_GROWTH = 2.0
# What is assumed before any result, in log odds, and how many observations each guess counts for.
_USUAL_SPREAD, _OWN_SPREAD, _STRETCH = 1.0, 0.5, 0.15
_GUESS_WEIGHT, _UPSETS_WEIGHT = 4.0, 100.0
# No field is taken to be free of cycles or of surprises, however it has looked so far.
_LEAST_RESIDUAL, _FEWEST_UPSETS, _LEAST_OWN_SPREAD = 0.02, 0.01, 0.03


class Prior(NamedTuple):
    """What a fit learned of the A agents that it knew. It applies to later results and games."""

    dispersion: float
    habits: Habits
    usual: Floats
    """Each agent's strength in the average game."""
    usual_doubt: Floats
    """A by A: the covariance of the error in `usual`, which all games share."""
    covariance: Floats
    """A by A: of one game's strengths about the usual."""

    def of(self, fields: Fields) -> tuple[Floats, Floats]:
        """The mean and precision of each game's strengths, were `usual` exact."""
        precision = np.linalg.inv(_blocks(self.covariance, fields))
        return self.usual[fields.agents], precision.astype(float, copy=False)

    def for_one_game(self) -> "Prior":
        """The same, with the shared doubt made each game's own: its results then move it."""
        return self._replace(
            covariance=self.covariance + self.usual_doubt, usual_doubt=0 * self.usual_doubt
        )

    def inherited(self, fields: Fields, beliefs: Beliefs, precision: Floats) -> Floats:
        """G by K by A: how the strengths move with standard normal errors in the usual ones."""
        if not self.usual_doubt.any():
            return np.zeros((*fields.pairs.shape, 0))
        return beliefs.covariance @ precision @ np.linalg.cholesky(self.usual_doubt)[fields.agents]

    def beliefs(
        self, pairings: Pairings, games: Iterable[int], steps: int = _STEPS_A_GAME
    ) -> Iterator[tuple[Fields, Beliefs, Floats]]:
        """Batches of `games`, each with its posterior and the prior's precision."""
        for fields in fields_of(pairings, games, self.dispersion):
            beliefs = first_guess(fields, self.habits)
            if len(fields.game):
                # Agents that have not played change nothing, so they join for the last step only.
                played = fields.narrowed()
                mean, precision = self.of(played)
                for _ in range(steps - 1):
                    beliefs = refine(played, beliefs, mean, precision, self.habits)
            mean, precision = self.of(fields)
            yield fields, refine(fields, beliefs, mean, precision, self.habits), precision


def fit(pairings: Pairings) -> Prior:
    with one_thread():
        return finish(fit_in_steps(pairings))


def fit_in_steps(pairings: Pairings) -> Steps[Prior]:
    """Like `fit`, pausing after each batch. The sums are read before the first pause only."""
    dispersion, habits = campaign_dispersion(pairings), Habits()
    batches = list(fields_of(pairings, sorted(pairings.of_game), dispersion, unplayed=False))
    beliefs = [first_guess(fields, habits) for fields in batches]
    agents, games = len(pairings.tallies.agents), sum(len(fields.games) for fields in batches)
    identity = np.eye(agents)
    usual_spread, own_spread, stretch, shared = _USUAL_SPREAD, _OWN_SPREAD, _STRETCH, 0 * identity
    prior = Prior(
        dispersion, habits, np.zeros(agents), usual_doubt=identity, covariance=own_spread * identity
    )
    for sweep in range(_SWEEPS if batches else 0):
        sums = GameSums(agents)
        for number, fields in enumerate(batches):
            yield
            mean, precision = prior.of(fields)
            refined = refine(fields, beliefs[number], mean, precision, prior.habits)
            sums.add(fields, refined, prior, precision)
            beliefs[number] = refined._replace(covariance=np.zeros(0))  # Games by K by K is a lot.

        doubt = np.linalg.inv(sums.information + identity / usual_spread).astype(float)
        usual = prior.usual + doubt @ (sums.score - prior.usual / usual_spread)
        usual_spread = _blend(usual @ usual, agents - doubt.trace() / usual_spread, _USUAL_SPREAD)
        skill = np.outer(usual, usual)
        if sweep >= _SETTLING_SWEEPS:
            own_spread = max(sums.rescaled(own_spread, identity, _OWN_SPREAD), _LEAST_OWN_SPREAD)
            stretch = sums.rescaled(stretch, skill, _STRETCH)
            # An EM step, as if twice as many games as agents had shown nothing more to be shared.
            shared = games * shared + prior.covariance @ (sums.seen - sums.due) @ prior.covariance
            sizes, directions = np.linalg.eigh(shared / (games + 2 * agents))
            shared = (directions * sizes.clip(0)) @ directions.T
            habits = _habits(batches, beliefs, habits)
        covariance = own_spread * identity + stretch * skill + shared
        prior = Prior(dispersion, habits, usual, usual_doubt=doubt, covariance=covariance)
    return prior


class GameSums:
    """Over games, the slopes of the marginal likelihood in the prior's mean and covariance."""

    def __init__(self, agents: int) -> None:
        self.score, self.information = np.zeros(agents), np.zeros((agents, agents))
        self.seen = np.zeros((agents, agents))
        """The games' scores times themselves."""
        self.due = np.zeros((agents, agents))
        """What `seen` would be on average, were the covariance right."""

    def add(self, fields: Fields, beliefs: Beliefs, prior: Prior, precision: Floats) -> None:
        score = precision @ (beliefs.strength - prior.usual[fields.agents])[..., None]
        information = precision - precision @ beliefs.covariance @ precision
        # The usual strengths were fitted to these games, and took up part of their scatter.
        taken_up = information @ _blocks(prior.usual_doubt, fields) @ information
        size = len(self.score)
        self.score += np.bincount(fields.agents.ravel(), score.ravel(), size)
        cells = (fields.agents[:, :, None] * size + fields.agents[:, None, :]).ravel()
        for total, terms in (
            (self.information, information),
            (self.seen, score * score.swapaxes(1, 2)),
            (self.due, information - taken_up),
        ):
            np.add.at(total.reshape(-1), cells, terms.ravel())

    def rescaled(self, variance: float, shape: Floats, guess: float) -> float:
        """MacKay's update of the `variance` by which `shape` enters the covariance."""
        squares = variance**2 * np.vdot(shape, self.seen)
        wanted = _blend(squares, max(variance * np.vdot(shape, self.due), 0), guess)
        return min(wanted, _FASTEST_GROWTH * variance)


def _habits(batches: list[Fields], beliefs: list[Beliefs], last: Habits) -> Habits:
    def joined(name: str) -> Floats:
        return np.concatenate([getattr(each, name) for each in beliefs])

    guess, upset = Habits(), joined("upset")
    # However well played, a game counts for only a few pairings, since games differ.
    both = list(zip(batches, beliefs, strict=True))
    freedom = np.concatenate([fields.by_game(each.residual_freedom) for fields, each in both])
    squares = np.concatenate([fields.by_game(each.residual_squares) for fields, each in both])
    votes = _GUESS_WEIGHT / (_GUESS_WEIGHT + freedom)
    residual = _blend(votes @ squares, votes @ freedom, guess.residual)
    upsets = (upset.sum() + _UPSETS_WEIGHT * guess.upsets) / (len(upset) + _UPSETS_WEIGHT)
    learned = 1 - joined("advantage_doubt") / last.advantage_variance
    shifts = joined("advantage") - last.advantage
    return Habits(
        residual=max(residual, _LEAST_RESIDUAL),
        upsets=max(upsets, _FEWEST_UPSETS),
        advantage=last.advantage + (shifts.sum() - last.advantage) / (learned.sum() + 1),
        advantage_variance=_blend(shifts @ shifts, learned.sum(), guess.advantage_variance),
    )


def _blend(squares: float | Floats, freedom: float | Floats, guess: float) -> float:
    """A variance from a sum of squares and its degrees of freedom, starting at `guess`."""
    return float((squares + _GUESS_WEIGHT * guess) / (freedom + _GUESS_WEIGHT))


def _blocks(matrix: Floats, fields: Fields) -> Floats:
    return matrix[fields.agents[:, :, None], fields.agents[:, None, :]]
