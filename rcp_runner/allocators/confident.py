"""Playing until every recommendation carries a guarantee. docs/stopping.md has the argument."""

import math
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from rcp_runner.contracts.index import IndexAllocator
from rcp_runner.stats.sequences import mixture_interval, pac_interval
from rcp_runner.stats.tallies import Floats, Ints
from rcp_runner.support import settings as base

# PAC's round number is rounded up to a power of this, so that few results move every interval.
_ROUND_STEP = 1.02


class _Contest(NamedTuple):
    """One game's intervals. Positions count within the game's active pairs."""

    lower: Floats
    upper: Floats
    leader: int
    rival: int
    gap: float
    """How far the best rival may still lie above the leader."""


class Confident(IndexAllocator):
    """Plays until every game's recommended agent is certified as within epsilon of the best."""

    name = "confident"

    class Settings(base.Settings):
        epsilon: float = Field(0.1, gt=0, lt=1)
        """How far below its game's best mean reward a recommended agent may be."""
        delta: float = Field(0.05, gt=0, lt=1)
        """The greatest chance that any recommendation of the campaign misses by more."""
        bound: Literal["mixture", "pac"] = "mixture"
        """`mixture` needs far fewer matches; `pac` is the RCP paper's bound."""

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        formula = pac_interval if settings.bound == "pac" else mixture_interval
        self._interval = lru_cache(maxsize=2**16)(formula)
        self._evidence_needed = 0.0
        self._unchecked: set[int] = set()
        self._undecided: set[int] = set()

    def changed(self, game: int) -> None:
        super().changed(game)
        self._unchecked.add(game)

    def finished(self) -> bool:
        self._check()
        return not self._undecided and bool(self.tallies.active.any())

    def estimates(self) -> Floats:
        self._check()
        estimates = super().estimates()
        for game, pairs in enumerate(self.tallies.members):
            if len(pairs) and game not in self._undecided:
                # Of agents with equal means, only the leader is certified.
                leader = pairs[self._contest(pairs, self.tallies.count[pairs]).leader]
                estimates[pairs] -= 1e-9
                estimates[leader] = self.tallies.mean[leader]
        return estimates

    def choose(self) -> int:
        self._check()
        return super().choose()

    def scores(self, pairs: Ints) -> Floats:
        tallies = self.tallies
        count = tallies.count[pairs] + tallies.in_flight[pairs]
        if not count.all():
            return np.where(count == 0, np.inf, -np.inf)
        contest = self._contest(pairs, count)
        scores = np.full(len(pairs), -np.inf)
        undecided = tallies.game_of.item(pairs[0]) in self._undecided
        scores[self._closes_gap_sooner(contest, count)] = contest.gap + 2 * undecided
        return scores

    def _closes_gap_sooner(self, contest: _Contest, count: Floats) -> int:
        """The leader or its rival. Raising the one's bound does for lowering all the others'."""
        matches_per_width = count / (contest.upper - contest.lower)
        blocking = contest.upper > contest.lower[contest.leader] + self.settings.epsilon
        blocking[contest.rival] = True
        blocking[contest.leader] = False
        leader_is_cheaper = matches_per_width[contest.leader] < matches_per_width[blocking].sum()
        return contest.leader if leader_is_cheaper else contest.rival

    def _contest(self, pairs: Ints, count: Floats) -> _Contest:
        mean = self.tallies.mean[pairs]
        needed = [self._evidence_needed] * len(pairs)
        intervals = map(self._interval, mean.tolist(), count.tolist(), needed)
        lower, upper = map(np.array, zip(*intervals, strict=True))
        leader = np.lexsort((count, mean)).item(-1)
        rivals = upper.copy()
        rivals[leader] = 0
        rival = int(rivals.argmax())
        return _Contest(lower, upper, leader, rival, rivals.item(rival) - lower.item(leader))

    def _check(self) -> None:
        """Bring `_undecided` up to date, from finished matches alone."""
        needed = self._log_inverse_risk()
        if needed != self._evidence_needed:
            self._evidence_needed = needed
            self._unchecked.update(range(len(self.tallies.members)))
            self.rescore_all()
        for game in self._unchecked:
            pairs = self.tallies.members[game]
            count = self.tallies.count[pairs]
            if len(pairs) > 1 and self._contest(pairs, count).gap > self.settings.epsilon:
                self._undecided.add(game)
            else:
                self._undecided.discard(game)
        self._unchecked.clear()

    def _log_inverse_risk(self) -> float:
        """Delta is shared among all pairs, retired ones too, and by PAC among all rounds."""
        shared = math.log(max(len(self.tallies.pairs), 1)) - math.log(self.settings.delta)
        if self.settings.bound == "mixture":
            return shared
        steps = math.ceil(math.log(max(self.tallies.matches, 1), _ROUND_STEP))
        return shared + math.log(math.pi**2 / 6) + 2 * steps * math.log(_ROUND_STEP)
