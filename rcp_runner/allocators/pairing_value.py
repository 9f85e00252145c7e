"""What one more match of a pairing is worth.

An answer rests on comparisons between two agents' worths. Each has a *stake*: the expected loss
that goes with a unit of variance in that difference. A match is worth the stakes times the variance
that it takes from each. It need not be between the two: how both fare against a third counts too.
"""

import numpy as np

from rcp_runner.contracts.goal import Goal
from rcp_runner.stats.duels.fields import of_differences
from rcp_runner.stats.duels.worth import Outlook
from rcp_runner.stats.tallies import Floats, Mask

# Errors are given the tails of Student's t, so that no rival is ever ruled out for good.
_TAIL_FREEDOM = 8.0
# Upsets are rare but large, so their variance understates how often they overturn an answer.
_UPSET_CAUTION = 8.0


def game_stakes(goal: Goal, outlook: Outlook, baseline: int, rng: np.random.Generator) -> Floats:
    """G by K by K, for any goal but `overall`. `baseline` is an agent's number."""
    active, worth = outlook.fields.active, outlook.worth()
    if goal.kind == "beats":
        compared = (outlook.fields.agents == baseline)[:, :, None]
        compared = compared ^ compared.swapaxes(1, 2)
        weight = 1 / active.sum(axis=1)[:, None, None]
    else:
        compared, weight = _across_the_cut(worth, active, goal.places, rng), np.ones(1)
    compared &= active[:, :, None] & active[:, None, :]
    stakes: Floats = _stakes(worth, outlook.covariance()) * compared * weight
    return stakes


class MeansOverGames:
    """Each agent's worth summed over games, batch by batch, for the stakes of `overall`."""

    def __init__(self, agents: int) -> None:
        self._leads, self._active = np.zeros(agents), np.zeros(agents, bool)
        self._covariance, self._inherited = np.zeros((agents, agents)), np.zeros((agents, agents))

    def add(self, outlook: Outlook) -> None:
        agents = outlook.fields.agents
        self._active[agents[outlook.fields.active]] = True
        # A game's average agent is worth a half, and stands in for those that cannot play it.
        np.add.at(self._leads, agents, outlook.worth() - 0.5)
        np.add.at(self._covariance, (agents[:, :, None], agents[:, None, :]), outlook.covariance())
        np.add.at(self._inherited, agents, outlook.leverage() @ outlook.inherited)

    def stakes(self, rng: np.random.Generator) -> Floats:
        """A by A."""
        leads, active = self._leads[None], self._active[None]
        covariance = self._covariance + self._inherited @ self._inherited.T
        compared = _across_the_cut(leads, active, 1, rng) & active & active.T
        stakes: Floats = (_stakes(leads, covariance[None]) * compared)[0]
        return stakes


def match_values(outlook: Outlook, form: Floats) -> tuple[Floats, Floats]:
    """G by K by K: what a match of each pairing is worth, and what share of its doubt it removes.

    `form` is the Laplacian of the stakes.
    """
    # A pairing's mean covaries with the worths through its sides' strengths, and in its own right.
    through = outlook.leverage() @ outlook.strength_covariance
    slope, own = outlook.slope, outlook.share * outlook.own_doubt
    weighed, direct = form @ through, of_differences(form)
    exposed = slope**2 * of_differences(through.swapaxes(1, 2) @ weighed)
    exposed += 2 * slope * own * of_differences(weighed) + own**2 * direct
    doubt = slope**2 * of_differences(outlook.strength_covariance) + outlook.own_doubt
    values = exposed.clip(0) / (doubt + outlook.noise)
    values += _UPSET_CAUTION * direct * outlook.share**2 * outlook.surprise
    return values, doubt / (doubt + outlook.noise)


def _across_the_cut(worth: Floats, active: Mask, places: int, rng: np.random.Generator) -> Mask:
    """Each of the best `places` against the first left out, and the last in against all those."""
    # Ties are broken afresh each time, so that none is favoured by its position.
    ranked = np.where(active, -worth + 1e-9 * rng.random(worth.shape), np.inf).argsort(axis=1)
    place = ranked.argsort(axis=1)
    inside, outside = place[:, :, None], place[:, None, :]
    compared = (inside == places - 1) & (outside >= places) | (inside < places) & (
        outside == places
    )
    across: Mask = compared | compared.swapaxes(1, 2)
    return across


def _stakes(worth: Floats, covariance: Floats) -> Floats:
    """The slope of a comparison's expected loss in its variance: its density at a dead heat."""
    variance = of_differences(covariance).clip(0) + 1e-18
    squared_gap = (worth[:, :, None] - worth[:, None, :]) ** 2
    tail = (1 + squared_gap / (variance * _TAIL_FREEDOM)) ** (-(_TAIL_FREEDOM + 1) / 2)
    stakes: Floats = tail / np.sqrt(variance)
    return stakes
