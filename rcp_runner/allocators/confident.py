"""Playing until every answer carries a guarantee. docs/evidence/guarantees.md has the argument."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rcp_runner.allocators.certifying import Certifying
from rcp_runner.allocators.contests import Bounds, Contest
from rcp_runner.allocators.rounds import Rounds
from rcp_runner.contracts.index import IndexAllocator
from rcp_runner.stats.sequences import mixture_interval, pac_interval
from rcp_runner.stats.tallies import TIE, Floats, Ints, Mask

# PAC's round number is rounded up to a power of this, so that few results move every interval.
_ROUND_STEP = 1.02
# The share of delta that goes to comparisons of equally numbered matches, where a goal has them.
_PAIRED_SHARE = 0.9
# Two seats, or five levels, come round a whole number of times in this many matches.
_USUAL_CYCLE = 10
# Gaps lie between -1 and 1, so this puts an open game before any other.
_OPEN_GAME_FIRST = 2


class Confident(Certifying, IndexAllocator):
    """Plays until every game's answer is certified as right to within epsilon."""

    name = "confident"

    class Settings(Certifying.Settings):
        bound: Literal["mixture", "pac"] = "mixture"
        """`mixture` needs far fewer matches; `pac` is the RCP paper's bound."""
        cycle: int | None = Field(None, ge=1, le=10_000)
        """For `beats` and `overall`: the matches after which a game's seats and levels repeat.
        In a campaign it is 10 unless given."""

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        formula = pac_interval if settings.bound == "pac" else mixture_interval
        self._interval = lru_cache(maxsize=2**16)(formula)
        self._evidence_needed = 0.0
        self._rounds = Rounds(self.tallies, precision=settings.epsilon / 4)
        self._is_numbered = False
        self._needed: Mask = np.zeros(0, bool)
        """Under `overall`, the pairs whose matches can settle it."""

    @property
    def wants_numbers(self) -> bool:
        return self.goal.kind in ("beats", "overall")

    def add(self, game: str, agents: Iterable[str]) -> None:
        super().add(game, agents)
        if self.wants_numbers:
            self._rounds.make_room()

    def note_numbered(self, game: str, agent: str, rewards: Mapping[int, float | None]) -> None:
        if self.wants_numbers:
            pair = self._number(game, agent)
            self._is_numbered = True
            self._rounds.note(pair, rewards)
            self._pair_changed(pair)

    def tell(self, game: str, agent: str, reward: float, cost: float | None = None) -> None:
        super().tell(game, agent, reward, cost)
        if self.wants_numbers and not self._is_numbered:
            pair = self.tallies.numbers[game, agent]
            self._rounds.note(pair, {self._rounds.known.item(pair): float(reward)})

    def ask(self) -> tuple[str, str]:
        pair = super().ask()
        if self.goal.kind != "overall":
            self._unchecked.clear()  # All were just checked, and an ask changes no contest.
        return pair

    def choose(self) -> int:
        self._review()
        return super().choose()

    def scores(self, pairs: Ints) -> Floats:
        tallies = self.tallies
        game = tallies.game_of.item(pairs[0])
        tries = tallies.count[pairs] + tallies.in_flight[pairs] + tallies.missing[pairs]
        if not tries.all():
            return np.where(tries == 0, np.inf, -np.inf)
        if self.wants_numbers:
            # Rounds are completed in order. Results that have no number only break ties.
            numbers = self._rounds.known[pairs] + self._rounds.unnumbered(pairs)
            behind = 1 / (2 + numbers + tallies.in_flight[pairs] - 1 / tries)
            return np.where(self._needed_of(game, pairs), behind, behind - 1)
        is_idle = not tallies.in_flight[pairs].any()
        contest = self._contests[game] if is_idle else self._contest(game, started=True)
        assert contest
        to_play = contest.entrants.item(self._closes_gap_sooner(contest))
        return np.where(
            pairs == to_play, contest.gap + _OPEN_GAME_FIRST * (game in self._open), -np.inf
        )

    def _closes_gap_sooner(self, contest: Contest) -> int:
        """The anchor or its rival. Raising the one's bound does for lowering all the others'."""
        tallies, pairs, anchor = self.tallies, contest.entrants, contest.anchor
        blocking = contest.unsettled
        rivals = blocking if contest.status == "open" else ~contest.chosen
        rival = int(np.where(rivals, contest.shortfalls, -np.inf).argmax())
        if tallies.set_aside[pairs[anchor]] or tallies.set_aside[pairs[rival]]:
            return rival if tallies.set_aside[pairs[anchor]] else anchor
        tries = tallies.started(pairs) + tallies.missing[pairs]
        bounds = contest.bounds
        widths = bounds.upper - bounds.lowest_upper
        widths[anchor] = bounds.highest_lower.item(anchor) - bounds.lower.item(anchor)
        matches_per_width = tries / np.maximum(widths, TIE)
        for_rivals = matches_per_width[blocking if contest.status == "open" else rival].sum()
        return anchor if matches_per_width[anchor] < for_rivals else rival

    def _needed_of(self, game: int, pairs: Ints) -> Mask:
        if self.goal.kind == "overall":
            return self._needed[pairs]
        if game not in self._open:
            return np.zeros(len(pairs), bool)
        contest = self._contests[game]
        return (
            contest.in_play()[contest.entrants.searchsorted(pairs)] & ~self.tallies.set_aside[pairs]
        )

    def _review(self) -> None:
        before = self._overall
        super()._review()
        if self._overall and self._overall is not before:
            tallies, contest = self.tallies, self._overall
            agents = contest.entrants_in_play()
            own = np.isin(tallies.agent_of, agents) & (tallies.active | tallies.set_aside)
            # An agent that cannot play a game counts as the average of all that can.
            lacking = np.bincount(tallies.game_of, own) < len(agents)
            needed = (own | lacking[tallies.game_of]) & ~tallies.set_aside
            if not np.array_equal(needed, self._needed):
                self._needed = needed
                self.rescore_all()

    def _check_games(self) -> None:
        if not self._unchecked:
            return
        needed = self._log_inverse_risk()
        if needed != self._evidence_needed:
            self._evidence_needed = needed
            self._unchecked.update(range(len(self.tallies.members)))
            self.rescore_all()
        super()._check_games()

    def _intervals(self, pairs: Ints, missing_as: float, started: bool) -> tuple[Floats, Floats]:
        tallies = self.tallies
        mean = tallies.mean[pairs]
        count = tallies.started(pairs) if started else tallies.count[pairs]
        if self._with_missing:
            mean = mean + (missing_as - mean) * tallies.missing_share(pairs)
            count = count + tallies.missing[pairs]
        needed = [self._evidence_needed] * len(pairs)
        intervals = map(self._interval, mean.tolist(), count.tolist(), needed)
        lower, upper = map(np.array, zip(*intervals, strict=True))
        return lower, upper

    def _paired_bounds(self, pairs: Ints, agents: Ints, anchor: int) -> Bounds:
        """Delta is shared among the bounds that could make an answer wrong."""
        known = len(self.tallies.agents)
        claims = known * (known - 1) if self.goal.kind == "overall" else len(self.tallies.pairs)
        evidence = math.log(max(claims, 1) / (_PAIRED_SHARE * self.settings.delta))
        cycle = self.settings.cycle or (_USUAL_CYCLE if self._is_numbered else 1)
        return self._rounds.bounds(pairs, agents, anchor, evidence, cycle)

    def _log_inverse_risk(self) -> float:
        """Delta is shared among all pairs, retired ones too, and by PAC among all rounds."""
        delta = self.settings.delta * (1 - _PAIRED_SHARE if self.wants_numbers else 1)
        shared = math.log(max(len(self.tallies.pairs), 1)) - math.log(delta)
        if self.settings.bound == "mixture":
            return shared
        steps = math.ceil(math.log(max(self.tallies.matches, 1), _ROUND_STEP))
        return shared + math.log(math.pi**2 / 6) + 2 * steps * math.log(_ROUND_STEP)
