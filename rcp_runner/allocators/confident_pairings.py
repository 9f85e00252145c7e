"""Tournaments that go on until every answer carries a guarantee."""

import math
from typing import Any

import numpy as np

from rcp_runner.allocators.certifying import Certifying
from rcp_runner.allocators.contests import Bounds
from rcp_runner.contracts.pairing import PairingAllocator
from rcp_runner.stats.duels.bounds import cells_of
from rcp_runner.stats.duels.pairings import MATCHES, UNSEATED
from rcp_runner.stats.tallies import Floats, Ints, Mask


class ConfidentPairings(Certifying, PairingAllocator):
    """Each agent whose place is unsettled meets all the others equally often."""

    name = "confident"

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._claims = 0
        """How many bounds share delta. Those of retired pairs still do."""
        self._agents_in_play: Ints = np.zeros(0, np.intp)

    def choose(self) -> tuple[int, int]:
        self._review()
        if self._overall:
            in_play = self._overall.entrants_in_play()
            if not np.array_equal(in_play, self._agents_in_play):
                self._agents_in_play = in_play
                self.rescore_all()
        return super().choose()

    def scores(self, pairs: Ints) -> Floats:
        started = self.pairings.started(pairs)
        rows, low, high = self.pairings.among(pairs)
        started[low, high] -= self.pairings.sums[rows, UNSEATED, MATCHES]
        # The bounds are tightest when matches are in proportion to their weight in a worth.
        behind = 1 / (2 + np.minimum(started, started.T) * (len(pairs) - 1))
        needed = self._needed(pairs)
        scores: Floats = behind - ~(needed[:, None] | needed)
        return scores

    def _needed(self, pairs: Ints) -> Mask:
        if self.goal.kind == "overall":
            return np.isin(self.tallies.agent_of[pairs], self._agents_in_play)
        game = self.tallies.game_of.item(pairs[0])
        return np.isin(pairs, self._contests[game].entrants_in_play() if game in self._open else [])

    def _check_games(self) -> None:
        tallies = self.tallies
        claims = len(tallies.pairs) + len(tallies.agents) * (self.goal.kind == "overall")
        if claims != self._claims:
            self._claims = claims
            self._unchecked.update(range(len(tallies.members)))
            self.rescore_all()
        super()._check_games()

    def _means(self, pairs: Ints) -> Floats:
        return cells_of(self.pairings, pairs).worths()

    def _intervals(self, pairs: Ints, missing_as: float, started: bool) -> tuple[Floats, Floats]:
        lower, upper = self._leads(pairs, np.arange(len(pairs)), len(pairs), missing_as)
        return lower + 0.5, upper + 0.5

    def _paired_bounds(self, pairs: Ints, agents: Ints, anchor: int) -> Bounds | None:
        """Errors in different games partly cancel, so a mean over games gets a bound of its own."""
        if self.goal.kind != "overall":
            return None
        tallies = self.tallies
        group = agents.searchsorted(tallies.agent_of[pairs])
        games = len(np.unique(tallies.game_of[pairs]))
        lower, upper = self._leads(pairs, group, len(agents), 0.0) / games
        if not self._has_missing(pairs):
            return Bounds(lower, upper, highest_lower=upper, lowest_upper=lower).less(anchor)
        lowest_upper, worst_upper = self._leads(pairs, group, len(agents), 1.0) / games
        return Bounds(lower, worst_upper, highest_lower=upper, lowest_upper=lowest_upper).less(
            anchor
        )

    def _leads(self, pairs: Ints, group: Ints, groups: int, missing_as: float) -> Floats:
        """The lower and the upper bounds on each group's sum of worths above a half."""
        tallies, cells = self.tallies, cells_of(self.pairings, pairs)
        lead, unseen = cells.worths() - 0.5, cells.unseen()
        radii = cells.radii(group, groups, math.log(self._claims / self.settings.delta))
        # Against the answer, missing matches fell where they matter most. The other bound says
        # what more play could reach, which spreads them evenly.
        worst = cells.at_most_missing(tallies.missing[pairs])
        even = tallies.missing_share(pairs) * (1 - unseen)
        down, up = (even, worst) if missing_as else (-worst, -even)
        most = np.bincount(group, cells.has_rivals / 2, groups)
        lower = np.bincount(group, lead - unseen / 2 + down, groups) - radii
        upper = np.bincount(group, lead + unseen / 2 + up, groups) + radii
        return np.clip([lower, upper], -most, most)
