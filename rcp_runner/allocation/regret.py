"""How much reward an allocator's recommendations are expected to leave behind."""

import numpy as np

from rcp_runner.allocation.base import Allocator
from rcp_runner.allocation.model import CELLS, Posterior, active_games, fit
from rcp_runner.allocation.tallies import Floats

# The integral's nodes crowd round the recommended pair's mean, where posteriors may be narrow.
_REACH = np.geomspace(1e-4, 1, 20)
_OFFSETS = np.concatenate([-_REACH[::-1], _REACH])


def estimate_regret(allocator: Allocator) -> dict[str, float]:
    """Each game's expected simple regret: its best mean less that of the recommended agent.

    Games with no active pair are left out. One with no recommendation yet is charged the regret
    of its least promising agent.
    """
    tallies = allocator.tallies
    games = active_games(tallies)
    if not games:
        return {}
    posterior = fit(tallies).posterior(tallies, games)
    evidence = posterior.evidence
    recommended = np.zeros(len(tallies.pairs), bool)
    recommended[[tallies.numbers[pair] for pair in allocator.best().items()]] = True
    order = np.lexsort((posterior.mean, ~recommended[evidence.pairs], evidence.game))
    chosen = order[evidence.starts]

    # Regret is the integral over t of P(the chosen mean < t < the highest other mean).
    edges = (posterior.mean[chosen, None] + _OFFSETS).clip(0, 1)
    nodes = (edges[:, 1:] + edges[:, :-1]) / 2
    below = _chance_below(posterior, nodes[evidence.game])
    chosen_below = below[chosen]
    below[chosen] = 1
    any_above = 1 - np.multiply.reduceat(below, evidence.starts)
    regrets = (chosen_below * any_above * np.diff(edges)).sum(axis=1).clip(0, 1)
    names = (tallies.pairs[pair][0] for pair in evidence.pairs[chosen])
    return dict(zip(names, regrets.tolist(), strict=True))


def _chance_below(posterior: Posterior, levels: Floats) -> Floats:
    """The chance that each pair's mean is below each in its row of `levels`."""
    on_grid = (levels - posterior.mean[:, None]) / posterior.scale[:, None]
    on_grid += posterior.grid_mean[:, None]
    position = np.arcsin(np.sqrt(on_grid.clip(0, 1))) * (CELLS / (np.pi / 2))
    cell = np.minimum(position.astype(np.intp), CELLS - 1)
    above_in_cell = np.take_along_axis(posterior.mass, cell, axis=1) * (cell + 1 - position)
    below: Floats = np.take_along_axis(posterior.mass.cumsum(axis=1), cell, axis=1) - above_in_cell
    return below
