"""Keeps track of which answers carry a guarantee. docs/evidence/guarantees.md has the argument."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from pydantic import Field

from rcp_runner.allocators import contests
from rcp_runner.allocators.contests import Bounds, Contest
from rcp_runner.contracts.allocator_base import AllocatorBase
from rcp_runner.contracts.certificate import Certificate, guarantee_in_words
from rcp_runner.contracts.goal import GOAL_KINDS, Goal
from rcp_runner.contracts.goal_answers import means_over_games
from rcp_runner.stats.tallies import TIE, Floats, Ints, Mask
from rcp_runner.support import settings as base

# Reviewing `overall` takes time in proportion to all pairs, so it waits for this many results.
_RESULTS_A_GAME_BETWEEN_REVIEWS = 0.1


class Certifying(AllocatorBase):
    """Subclasses supply `_intervals`, call `_review`, and play what the contests leave open."""

    goals = GOAL_KINDS

    class Settings(base.Settings):
        epsilon: float = Field(0.1, gt=0, lt=1)
        """By how much mean reward an answer may be wrong."""
        delta: float = Field(0.05, gt=0, lt=1)
        """The greatest chance that any answer of the campaign misses by more."""

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._unchecked: set[int] = set()
        self._open: set[int] = set()
        self._contests: dict[int, Contest] = {}
        """By game. Under `overall` it is empty."""
        self._overall: Contest | None = None
        self._review_due = 0.0
        self._pair_bounds: Floats = np.zeros((len(Bounds._fields), 0))
        self._with_missing: dict[int, set[int]] = {}
        """For a game, its pairs that have had missing matches or been set aside."""

    @abstractmethod
    def _intervals(self, pairs: Ints, missing_as: float, started: bool) -> tuple[Floats, Floats]:
        """Lower and upper bounds for one game's `pairs`, which share delta with all others.

        Each missing match counts as the reward `missing_as`. With `started`, matches in flight
        count as played, which serves only to spread the workers out.
        """

    def _means(self, pairs: Ints) -> Floats:
        return self.tallies.mean[pairs]

    def _paired_bounds(self, pairs: Ints, agents: Ints, anchor: int) -> Bounds | None:
        """More bounds on each of `agents` less the one at `anchor`, over the games of `pairs`."""
        return None

    def changed(self, game: int) -> None:
        super().changed(game)
        self._unchecked.add(game)

    def add(self, game: str, agents: Iterable[str]) -> None:
        super().add(game, agents)
        self._review_due = 0

    def retire(self, game: str, agent: str) -> None:
        super().retire(game, agent)
        self._review_due = 0

    def note_missing(self, game: str, agent: str, matches: int, *, set_aside: bool = False) -> None:
        super().note_missing(game, agent, matches, set_aside=set_aside)
        if matches or set_aside:
            pairs = self._with_missing.setdefault(self.tallies.games[game], set())
            pairs.add(self.tallies.numbers[game, agent])
        self._review_due = 0

    def finished(self) -> bool:
        self._review()
        is_open = self._overall.status == "open" if self._overall else self._open
        return not is_open and self.tallies.active_pairs > 0

    def certificate(self) -> Certificate:
        self._check_games()
        names, epsilon = list(self.tallies.games), self.settings.epsilon
        overall = self._overall_contest() if self.goal.kind == "overall" else None
        games = [game for game in range(len(names)) if len(self._contenders(game))]
        found = {names[game]: overall or self._contests.get(game) for game in games}
        compared = interval = None
        if overall and len(overall.entrants) == 2:
            first, second = (list(self.tallies.agents)[agent] for agent in overall.entrants)
            compared, rival = (first, second), 1 - overall.anchor
            lower, upper = overall.bounds.lower.item(rival), overall.bounds.upper.item(rival)
            interval = (lower, upper) if rival == 0 else (-upper, -lower)
        return Certificate(
            status={game: one.status if one else "blocked" for game, one in found.items()},
            gap={game: max(one.gap, 0.0) if one else 1.0 for game, one in found.items()},
            epsilon=epsilon,
            guarantee=guarantee_in_words(self.goal, epsilon, self.settings.delta, compared),
            compared=compared,
            outcome=contests.comparison(*interval, epsilon) if interval else None,
            interval=interval,
        )

    def _answer_to(self, goal: Goal) -> Mask:
        """Of agents with equal means, only the contest's choice is certified."""
        tallies, chosen = self.tallies, super()._answer_to(goal)
        if goal != self.goal:
            return chosen
        self._check_games()
        overall = self._overall_contest() if goal.kind == "overall" else None
        if overall and overall.status == "certified":
            chosen = tallies.agent_of == overall.entrants[overall.anchor]
        for contest in self._contests.values():
            if contest.status == "certified":
                chosen[contest.entrants] = contest.chosen
        return chosen & tallies.active

    def _review(self) -> None:
        """Bring the contests up to date, from finished matches alone."""
        if self.goal.kind != "overall":
            self._check_games()
            return
        tallies, last = self.tallies, self._overall
        if tallies.matches >= self._review_due:
            self._check_games()
            self._overall = last = self._overall_contest()
            is_open = last is not None and last.status == "open"
            wait = is_open * tallies.active_games * _RESULTS_A_GAME_BETWEEN_REVIEWS
            self._review_due = tallies.matches + max(wait, 1)

    def _check_games(self) -> None:
        if self.goal.kind == "overall":
            self._update_pair_bounds()
        else:
            for game in self._unchecked:
                self._contests.pop(game, None)
                self._open.discard(game)
                if contest := self._contest(game):
                    self._contests[game] = contest
                    if contest.status == "open":
                        self._open.add(game)
        self._unchecked.clear()

    def _contenders(self, game: int) -> Ints:
        pairs = self.tallies.members[game]
        if game not in self._with_missing:
            return pairs
        aside = [pair for pair in self._with_missing[game] if self.tallies.set_aside[pair]]
        return np.union1d(pairs, np.array(aside, np.intp))

    def _has_missing(self, pairs: Ints) -> bool:
        tallies = self.tallies
        return bool(self._with_missing) and bool(
            tallies.missing[pairs].any() or tallies.set_aside[pairs].any()
        )

    def _bounds(self, pairs: Ints, started: bool = False) -> Bounds:
        lower, upper = self._intervals(pairs, 0.0, started)
        if not self._has_missing(pairs):
            return Bounds(lower, upper, highest_lower=upper, lowest_upper=lower)
        lowest_upper, worst_upper = self._intervals(pairs, 1.0, started)
        fixed = self.tallies.set_aside[pairs]
        return Bounds(
            lower=lower,
            upper=worst_upper,
            highest_lower=np.where(fixed, lower, upper),
            lowest_upper=np.where(fixed, worst_upper, lowest_upper),
        )

    def _contest(self, game: int, started: bool = False) -> Contest | None:
        """None if the game has no contender, or lacks the baseline."""
        tallies, goal, epsilon = self.tallies, self.goal, self.settings.epsilon
        pairs = self._contenders(game)
        if not len(pairs):
            return None
        bounds, missing = self._bounds(pairs, started), self._has_missing(pairs)
        means = self._means(pairs)
        if goal.baseline is None:
            ranking = np.lexsort(
                (tallies.started(pairs) if started else tallies.count[pairs], means)
            )
            return contests.contest_for_places(
                pairs, ranking, goal.places, bounds, epsilon, missing=missing
            )
        agents = tallies.agent_of[pairs]
        is_baseline = agents == tallies.agents.get(goal.baseline, -1)
        if not is_baseline.any():
            return None
        anchor = int(is_baseline.argmax())
        bounds = bounds.less(anchor).within(self._paired_bounds(pairs, agents, anchor))
        above = means > means.item(anchor) + TIE
        return contests.contest_for_sides(pairs, above, anchor, bounds, epsilon, missing=missing)

    def _update_pair_bounds(self) -> None:
        room = len(self.tallies.pairs) - self._pair_bounds.shape[1]
        if room:
            self._pair_bounds = np.pad(self._pair_bounds, ((0, 0), (0, room)))
        for game in self._unchecked:
            if len(pairs := self._contenders(game)):
                self._pair_bounds[:, pairs] = self._bounds(pairs)

    def _overall_contest(self) -> Contest | None:
        tallies = self.tallies
        contending = tallies.active | tallies.set_aside
        pairs = np.flatnonzero(contending)
        if not len(pairs):
            return None
        agents = np.unique(tallies.agent_of[pairs])
        means = np.zeros(len(contending))
        means[pairs] = self._means(pairs)
        played = contending & (tallies.count > 0)
        anchor = int(means_over_games(tallies, means, played)[agents].argmax())
        of_agents = Bounds._make(
            means_over_games(tallies, bound, contending)[agents] for bound in self._pair_bounds
        )

        def differences(anchor: int) -> Bounds:
            return of_agents.less(anchor).within(self._paired_bounds(pairs, agents, anchor))

        bounds = differences(anchor)
        # Plain means are biased by the allocator's choices, so a proof that they mislead wins.
        if bounds.lower.max() > 0:
            anchor = int(bounds.lower.argmax())
            bounds = differences(anchor)
        epsilon, missing = self.settings.epsilon, self._has_missing(pairs)
        return contests.contest_for_lead(agents, anchor, bounds, epsilon, missing=missing)
