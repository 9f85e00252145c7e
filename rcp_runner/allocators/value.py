"""What one more match of a pair is worth."""

import numpy as np

from rcp_runner.stats.model.posterior import Posterior
from rcp_runner.stats.model.priors import ANGLES, GRID, angle
from rcp_runner.stats.tallies import Floats

# The leader's matches count against every rival, not only the runner-up.
_LEADER_WEIGHT = 2.5


def stakes_and_rates(posterior: Posterior) -> tuple[Floats, Floats]:
    """For each pair, the regret that it may be hiding, and the share of it that a match exposes.

    A rival hides regret if its true mean is above the leader's posterior mean, and the leader if
    its own is below the runner-up's. A match tells such a mean from the expected one at a rate
    set by their squared distance in angle, so a long shot is cheap to rule out.
    """
    evidence, mean = posterior.evidence, posterior.mean
    ranked = np.lexsort((-mean, evidence.game))
    leaders = ranked[evidence.starts]
    runners_up = ranked.take(evidence.starts + 1, mode="clip")
    alone = evidence.game[runners_up] != evidence.game[leaders]
    alone |= runners_up == leaders
    gap = mean[leaders][evidence.game] - mean
    gap[leaders] = np.where(alone, np.inf, gap[runners_up])
    direction = posterior.scale.copy()
    # Tied leaders are all treated as rivals, so that none is favoured by its position.
    clear_leaders = leaders[gap[leaders] > 0]
    direction[clear_leaders] *= -1

    hidden = (GRID - posterior.grid_mean[:, None]) * direction[:, None] - gap[:, None]
    hidden = np.maximum(hidden, 0) * posterior.mass
    distance = (ANGLES - angle(posterior.grid_mean)[:, None]) ** 2
    stakes = hidden.sum(axis=1)
    rates = np.einsum("pc,pc->p", hidden, distance) / (stakes + 1e-300)
    rates *= 2 * posterior.scale**2 / evidence.dispersion
    stakes[clear_leaders] *= _LEADER_WEIGHT
    return stakes, rates
