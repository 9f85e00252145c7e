"""What one more match of a pair is worth to the goal.

A pair's *stake* is the loss that it may be hiding, and its *rate* the share of that which a match
exposes. A pair hides a loss if its true mean is across the line that the answer drew by posterior
means. A match tells such a mean from the expected one at a rate set by their squared distance in
angle, so a long shot is cheap to rule out.
"""

import numpy as np

from rcp_runner.contracts.goal import Goal
from rcp_runner.contracts.goal_answers import means_over_games
from rcp_runner.stats.model.posterior import Posterior
from rcp_runner.stats.model.priors import ANGLES, GRID, angle
from rcp_runner.stats.tallies import Floats, Ints, Tallies

# The matches of the answer's weakest pair count against every rival, not only the nearest.
_LEADER_WEIGHT = 2.5
# A weighing has every game scored again, so it waits for results in proportion to the games.
_GROWTH_BETWEEN_WEIGHINGS, _RESULTS_A_GAME_BETWEEN_WEIGHINGS = 0.02, (0.1, 0.5)
_COIN_VARIANCE = 0.25


class Valuer:
    """Values matches for one campaign's tallies."""

    def __init__(self, tallies: Tallies) -> None:
        self._tallies = tallies
        self._moments: Floats = np.zeros((3, 0))
        """Under `overall`, each pair's posterior mean, its variance, and how much of that a match
        would remove. They are NaN until it is valued."""
        self._agent_weights: Floats = np.ones(1)
        self._weighed_at = (-np.inf, 0)

    def stakes_and_rates(self, goal: Goal, posterior: Posterior) -> tuple[Floats, Floats]:
        """Stakes and rates. Under `overall`, stakes are still to be multiplied by `weights`."""
        if goal.kind == "overall":
            return self._for_overall(posterior)
        if goal.baseline is None:
            return _for_places(posterior, goal.places)
        return _for_sides(posterior, self._tallies.agents.get(goal.baseline, -1))

    def weights(self, pairs: Ints) -> Floats:
        """What a unit of variance in each pair's agent's mean costs the goal `overall`."""
        return self._agent_weights.take(self._tallies.agent_of[pairs], mode="clip")

    def reweigh(self) -> bool:
        """Bring `weights` up to date if that is due. Returns whether it was."""
        tallies = self._tallies
        matches, pairs = self._weighed_at
        least, most = (share * tallies.active_games for share in _RESULTS_A_GAME_BETWEEN_WEIGHINGS)
        wait = min(max(_GROWTH_BETWEEN_WEIGHINGS * tallies.matches, least), most)
        if tallies.matches < matches + wait and tallies.active_pairs == pairs:
            return False
        self._weighed_at = (tallies.matches, tallies.active_pairs)
        means, variances, gains = self._pair_moments()
        known = tallies.active & ~np.isnan(means)
        games, count = tallies.active_games, tallies.count[known]

        def by_agent(values: Floats) -> Floats:
            """Each agent's mean over the games."""
            sums = np.bincount(tallies.agent_of[known], values, len(tallies.agents))
            return np.asarray(sums / games)

        # Little played pairs lean on their agent's strength, whose error they all share. A match
        # lowers that too, which is nearly all its worth while the agent has had few.
        started = 1 + games * by_agent(count + tallies.in_flight[known])
        shared = by_agent(1 / (1 + count)) * _COIN_VARIANCE / started
        boost = 1 + shared / started * games**2 / (by_agent(gains[known]) + 1e-12)
        overall = means_over_games(tallies, means, known)
        weights = boost * _closeness(overall, by_agent(variances[known]) / games + shared)
        # Agents that are not valued yet, or were added since, are as urgent as any.
        urgent = weights.max()
        self._agent_weights = np.append(np.where(overall > -np.inf, weights, urgent), urgent)
        return True

    def _pair_moments(self) -> Floats:
        room = len(self._tallies.pairs) - self._moments.shape[1]
        if room:
            self._moments = np.pad(self._moments, ((0, 0), (0, room)), constant_values=np.nan)
        return self._moments

    def _for_overall(self, posterior: Posterior) -> tuple[Floats, Floats]:
        """The stake is the pair's variance, of which a match removes the share that is its rate."""
        mean, evidence = posterior.mean, posterior.evidence
        deviations = (GRID - posterior.grid_mean[:, None]) * posterior.scale[:, None]
        variance = np.einsum("pc,pc->p", posterior.mass, deviations**2)
        noise = np.maximum(mean * (1 - mean) - variance, 0) * evidence.dispersion
        rates = variance / (variance + noise + 1e-300)
        self._pair_moments()[:, evidence.pairs] = mean, variance, variance * rates
        return variance, rates


def _closeness(means: Floats, variances: Floats) -> Floats:
    """For a rival, the density at 0 of its difference from the leader; for the leader, their sum.

    The density has heavy tails, lest the model dismiss an agent too soon.
    """
    leader, contending = means.argmax(), means > -np.inf
    spread = np.sqrt(variances + variances[leader] + 1e-18)
    distance = np.where(contending, means.max(initial=0) - means, 0) / spread
    density: Floats = contending / (spread * np.cosh(np.minimum(distance, 50)) ** 2)
    density[leader] = density.sum() - density[leader]
    return density


def _for_places(posterior: Posterior, places: int) -> tuple[Floats, Floats]:
    """Those left out must stay below the answer's weakest, and the answer above all of them."""
    evidence, mean = posterior.evidence, posterior.mean
    ranked = np.lexsort((-mean, evidence.game))
    weakest = ranked.take(evidence.starts + (places - 1), mode="clip")
    nearest = ranked.take(evidence.starts + places, mode="clip")
    gap = mean[weakest][evidence.game] - mean
    above_nearest = mean - mean[nearest][evidence.game]
    # Pairs tied across the line are all treated as rivals, so that none is favoured by position.
    inside = above_nearest > 0
    gap = np.where(inside, above_nearest, gap)
    gap[np.bincount(evidence.game)[evidence.game] <= places] = np.inf
    direction = np.where(inside, -posterior.scale, posterior.scale)
    hidden = (GRID - posterior.grid_mean[:, None]) * direction[:, None] - gap[:, None]
    stakes, rates = _stakes_and_rates(posterior, np.maximum(hidden, 0))
    stakes[weakest[inside[weakest]]] *= _LEADER_WEIGHT
    return stakes, rates


def _for_sides(posterior: Posterior, baseline: int) -> tuple[Floats, Floats]:
    """Each pair must stay on its side of the baseline, and the baseline on its side of each."""
    evidence, mean = posterior.evidence, posterior.mean
    rows = np.flatnonzero(evidence.agent == baseline)
    has_baseline = np.isin(evidence.game, evidence.game[rows])
    bar = np.zeros(len(evidence.starts), np.intp)
    bar[evidence.game[rows]] = rows
    bar = bar[evidence.game]
    lead = mean - mean[bar]
    gap = np.where(has_baseline, abs(lead), np.inf)
    gap[rows] = np.inf
    surprise = (GRID - posterior.grid_mean[:, None]) * posterior.scale[:, None]
    towards = np.where(lead > 0, 1, -1)[:, None]
    hidden = np.maximum(-surprise * towards - gap[:, None], 0)
    by_baseline = np.maximum(surprise[bar] * towards - gap[:, None], 0)
    hidden[rows] = np.add.reduceat(by_baseline, evidence.starts)[evidence.game[rows]]
    hidden /= np.bincount(evidence.game)[evidence.game, None]
    return _stakes_and_rates(posterior, hidden)


def _stakes_and_rates(posterior: Posterior, hidden: Floats) -> tuple[Floats, Floats]:
    """`hidden` is the loss if a pair's true mean is that of a cell: pairs by cells."""
    hidden *= posterior.mass
    distance = (ANGLES - angle(posterior.grid_mean)[:, None]) ** 2
    stakes = hidden.sum(axis=1)
    rates = np.einsum("pc,pc->p", hidden, distance) / (stakes + 1e-300)
    rates *= 2 * posterior.scale**2 / posterior.evidence.dispersion
    return stakes, rates
