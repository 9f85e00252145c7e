"""What a pairing's next match is likely to cost."""

import numpy as np

from rcp_runner.stats.duels.pairings import COST_TOTAL, COSTED, Pairings
from rcp_runner.stats.tallies import Floats, Ints

_SWEEPS = 20
# How many matches, or pairings, a prediction counts for beside those that were measured.
_PRIOR_WEIGHT = 0.5
# Every match has overheads that its cost leaves out, so none is taken as all but free.
_LEAST_COST = 1e-2


class PairingCosts:
    """A match costs its game's length times the sum of both agents' paces: they think in turn.

    A pairing's own matches overrule that. Costs are multiples of a typical pairing's, and are 1 if
    none had been measured when this was made.
    """

    def __init__(self, pairings: Pairings) -> None:
        self._pairings, tallies = pairings, pairings.tallies
        sums = pairings.sums.sum(axis=1)
        rows = np.flatnonzero(sums[:, COSTED])
        # The spare last pace stays typical, and serves agents added since.
        self._paces = np.full(len(tallies.agents) + 1, 0.5)
        self._typical: float | None = None
        if not len(rows):
            return
        log_cost = np.log(sums[rows, COST_TOTAL] / sums[rows, COSTED])
        self._typical = float(np.exp(log_cost.mean()))
        log_cost -= log_cost.mean()
        games, agents = (
            tallies.game_of[pairings.sides[rows, 0]],
            tallies.agent_of[pairings.sides[rows]],
        )
        for _ in range(_SWEEPS):
            paces = self._paces[agents]
            error = log_cost - np.log(paces.sum(axis=1))
            error -= (np.bincount(games, error) / (np.bincount(games) + _PRIOR_WEIGHT))[games]
            # The slower agent answers for more of a pairing's error.
            blame = paces / paces.sum(axis=1, keepdims=True)
            owed = np.bincount(agents.ravel(), (blame * error[:, None]).ravel(), len(self._paces))
            weight = np.bincount(agents.ravel(), blame.ravel(), len(self._paces))
            self._paces *= np.exp(owed / (weight + _PRIOR_WEIGHT))

    def expected(self, pairs: Ints) -> Floats:
        """Above the diagonal, the relative cost of each two of one game's ascending `pairs`."""
        if self._typical is None:
            return np.ones((len(pairs), len(pairs)))
        paces = self._paces.take(self._pairings.tallies.agent_of[pairs], mode="clip")
        costs: Floats = paces[:, None] + paces
        rows, low, high = self._pairings.among(pairs)
        sums = self._pairings.sums[rows].sum(axis=1)
        spent, costed = sums[:, COST_TOTAL] / self._typical, sums[:, COSTED]
        measured = costed > 0
        lengths = np.log(spent[measured] / costed[measured] / costs[low, high][measured])
        costs *= np.exp(lengths.sum() / (len(lengths) + _PRIOR_WEIGHT))
        costs[low, high] = (spent + _PRIOR_WEIGHT * costs[low, high]) / (costed + _PRIOR_WEIGHT)
        return np.maximum(costs, _LEAST_COST)
