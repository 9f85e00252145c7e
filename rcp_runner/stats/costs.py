"""What a pair's next match is likely to cost."""

import numpy as np

from rcp_runner.stats.tallies import Floats, Ints, Tallies

_REFIT_GROWTH = 1.25
_SWEEPS = 5
# How many matches, or pairs, a prediction counts for beside those that were measured.
_PRIOR_WEIGHT = 0.5
# Every match has overheads that its cost leaves out, so none is taken as all but free.
_LEAST_COST = 1e-2


class CostModel:
    """Log cost is a game's level plus an agent's effect, until a pair's own matches say otherwise.

    Costs are given as multiples of a typical pair's, and are 1 while none has been measured.
    """

    def __init__(self, tallies: Tallies) -> None:
        self._tallies = tallies
        self._fitted_at = 0
        self._typical: float | None = None
        self._agent_effects: Floats = np.zeros(1)

    def refit(self) -> bool:
        """Fit again if enough results have arrived. Returns whether the estimates moved."""
        tallies = self._tallies
        if tallies.matches <= self._fitted_at * _REFIT_GROWTH:
            return False
        self._fitted_at = tallies.matches
        measured = np.flatnonzero(tallies.costed)
        if not len(measured):
            return False
        log_cost = np.log(tallies.cost_total[measured] / tallies.costed[measured])
        self._typical = float(log_cost.mean())
        log_cost -= self._typical
        games, agents = tallies.game_of[measured], tallies.agent_of[measured]
        # The spare last effect stays 0, and serves agents added since.
        effects = np.zeros(len(tallies.agents) + 1)
        for _ in range(_SWEEPS):
            levels = _shrunk_means(games, log_cost - effects[agents], len(tallies.games))
            effects = _shrunk_means(agents, log_cost - levels[games], len(effects))
        self._agent_effects = effects
        return True

    def expected(self, pairs: Ints) -> Floats:
        """The relative costs of one game's `pairs`."""
        if self._typical is None:
            return np.ones(len(pairs))
        tallies = self._tallies
        costed = tallies.costed[pairs]
        spent = tallies.cost_total[pairs] / np.exp(self._typical)
        effects = self._agent_effects.take(tallies.agent_of[pairs], mode="clip")
        measured = costed > 0
        levels = np.log(spent[measured] / costed[measured]) - effects[measured]
        predicted = np.exp(effects + levels.sum() / (len(levels) + _PRIOR_WEIGHT))
        expected: Floats = (spent + _PRIOR_WEIGHT * predicted) / (costed + _PRIOR_WEIGHT)
        return np.maximum(expected, _LEAST_COST)


def _shrunk_means(groups: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(groups, values, size) / (np.bincount(groups, minlength=size) + _PRIOR_WEIGHT)
