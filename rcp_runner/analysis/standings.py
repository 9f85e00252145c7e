"""Each game's answer, and how firm it is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rcp_runner.analysis.assessment import Assessment, certified_games
from rcp_runner.analysis.caveats import CaveatKind, caveats_by_game
from rcp_runner.analysis.field_scores import field_scores
from rcp_runner.analysis.snapshot import Snapshot
from rcp_runner.stats.intervals import wilson
from rcp_runner.stats.tallies import Floats, Ints

Verdict = Literal["clear", "tied", "open"]

SETTLED_CHANCE = 0.95


class Interval(NamedTuple):
    """An estimate, and the bounds that hold the truth with a chance of 95%."""

    estimate: float
    lower: float
    upper: float


class PairResult(NamedTuple):
    """`lower` and `upper` are a 95% Wilson interval, which adaptive sampling makes descriptive."""

    game: str
    agent: str
    matches: int
    mean: float | None
    """In a tournament, each contender that it has met weighs the same."""
    lower: float
    upper: float
    forfeits: int
    mean_cost: float | None
    set_aside: bool
    contender: bool
    chosen: bool
    """Whether it is in the goal's answer."""
    estimate: float | None
    """The model's. It is None for all but contenders, as is what follows."""
    chance: float | None
    """That it belongs in the answer, within the margin."""
    difference: Interval | None
    """From the goal's baseline."""


class PairResults:
    """Makes the results of pairs on demand, since a campaign may have a million."""

    def __init__(self, snapshot: Snapshot, assessment: Assessment) -> None:
        self._snapshot, self._assessment = snapshot, assessment
        rows, judgement = snapshot.pairs, assessment.judgement
        ids = snapshot.column("id")
        self.matches = snapshot.column("matches")
        means = snapshot.column("total") / np.maximum(self.matches, 1)
        weights = self.matches.copy()
        if scores := field_scores(snapshot):
            scored = ids.searchsorted(list(scores))
            means[scored], weights[scored] = np.array(list(scores.values())).T
        self.means = means.clip(0, 1).round(12)
        self._bounds = np.clip(wilson(self.means, weights), 0, 1)
        places = ids.searchsorted(assessment.pair_ids)

        def by_row(values: Floats, blank: float = np.nan) -> Floats:
            spread = np.full(len(rows), blank)
            spread[places] = values
            return spread

        self.chosen = by_row(judgement.chosen.astype(float), 0) > 0
        self.estimates = by_row(judgement.estimate) if assessment.matches else self.means * np.nan
        self._chances = by_row(judgement.pair_chance) + 0 * self.estimates
        differences = (judgement.difference, judgement.difference_lower, judgement.difference_upper)
        self._differences = np.array(list(map(by_row, differences)))

    def by_game(self) -> dict[str, Ints]:
        """The places of each game's pairs: the answer, then from the most promising down."""
        snapshot, has_results = self._snapshot, self.matches > 0
        is_set_aside = snapshot.column("selected") * snapshot.column("set_aside") > 0
        shown = np.flatnonzero(snapshot.contending | is_set_aside)
        names, games = numbered(snapshot.pairs[place].game for place in shown.tolist())
        merit = self.means if self._assessment.by_mean else np.nan_to_num(self.estimates)
        keys = [
            -key[shown].astype(float) for key in (self.matches, merit, has_results, self.chosen)
        ]
        ranked = shown[np.lexsort([*keys, games])]
        return dict(zip(names, np.split(ranked, np.bincount(games).cumsum()), strict=False))

    def level_with_first(self, places: Ints, margin: float | None) -> list[str]:
        """The agents with the first one's mean or, given a `margin`, an estimate that close."""
        level = (self.means[places] == self.means[places[0]]) & (self.matches[places] > 0)
        if margin is not None:
            level |= abs(self.estimates[places] - self.estimates[places[0]]) <= margin
        level[0] = True
        return [self._snapshot.pairs[place].agent for place in places[level].tolist()]

    def at(self, places: Iterable[int]) -> list[PairResult]:
        return [self._result(place) for place in places]

    def _result(self, place: int) -> PairResult:
        row = self._snapshot.pairs[place]
        difference = self._differences[:, place].tolist()
        return PairResult(
            game=row.game,
            agent=row.agent,
            matches=row.matches,
            mean=self.means.item(place) if row.matches else None,
            lower=self._bounds.item(0, place),
            upper=self._bounds.item(1, place),
            forfeits=row.forfeits,
            mean_cost=row.cost_total / row.costed if row.costed else None,
            set_aside=bool(row.set_aside),
            contender=self._snapshot.contending.item(place),
            chosen=self.chosen.item(place),
            estimate=known(self.estimates.item(place)),
            chance=known(self._chances.item(place)),
            difference=interval(*difference),
        )


@dataclass(frozen=True, eq=False)
class Standing:
    """One game that has contenders, or will have."""

    game: str
    verdict: Verdict
    chance: float | None
    """That the answer is right, within the margin. None while there is no answer."""
    regret: float | None
    """The expected loss. For `best`, how far the best true mean lies above the pick's."""
    caveat: str
    """What failures or unplayed pairs could have changed. Blank if nothing."""
    caveat_kind: CaveatKind | None
    certified: bool | None
    """None unless a guarantee was asked for."""
    _results: PairResults
    _places: Ints

    @property
    def agents(self) -> list[PairResult]:
        """The contenders: the answer, then the others from the most promising down."""
        return self._results.at(self._places.tolist())

    @cached_property
    def answer(self) -> list[PairResult]:
        return self._results.at(self._places[self._results.chosen[self._places]].tolist())

    @property
    def best(self) -> PairResult | None:
        """The first of the answer."""
        return self.answer[0] if self.answer else None

    def level_with_best(self, margin: float) -> list[str]:
        """The pick, and the agents that the results do not tell from it."""
        return self._results.level_with_first(
            self._places, margin if self.verdict == "tied" else None
        )

    @cached_property
    def runner_up(self) -> PairResult | None:
        """The first outside the answer, if it has results."""
        after = self._results.at(self._places[len(self.answer) :][:1].tolist())
        return after[0] if self.chance is not None and after and after[0].matches else None


def standings(snapshot: Snapshot, assessment: Assessment, results: PairResults) -> list[Standing]:
    """By name."""
    places = results.by_game()
    numbers = {game: number for number, game in enumerate(assessment.games)}
    caveats = caveats_by_game(snapshot, assessment)
    certified, judgement = certified_games(snapshot, assessment), assessment.judgement
    may_be_empty = snapshot.config.goal.startswith("beats")

    def standing(game: str) -> Standing:
        ranked = places[game]
        has_answer = results.chosen[ranked].any() or (
            may_be_empty and results.matches[ranked].any()
        )
        number, caveat = numbers.get(game), caveats.get(game)
        chance = known(judgement.chance.item(number)) if has_answer and number is not None else None
        verdict: Verdict = "open"
        if chance is not None and number is not None and not (caveat and caveat.keeps_open):
            is_settled = min(chance, judgement.worst_chance.item(number)) >= SETTLED_CHANCE
            if is_settled:
                verdict = "tied" if judgement.tied[number] else "clear"
        return Standing(
            game=game,
            verdict=verdict,
            chance=chance,
            regret=assessment.regret.get(game),
            caveat=caveat.text if caveat else "",
            caveat_kind=caveat.kind if caveat else None,
            certified=certified.get(game),
            _results=results,
            _places=ranked,
        )

    return [standing(game) for game in sorted(places, key=str.casefold)]


def numbered(names: Iterable[str]) -> tuple[list[str], Ints]:
    """The distinct names in order, and each one's number among them."""
    numbers: dict[str, int] = {}
    codes = np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.intp)
    return list(numbers), codes


def known(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 6)


def interval(estimate: float, lower: float, upper: float) -> Interval | None:
    if math.isnan(estimate):
        return None
    return Interval(round(estimate, 6), round(lower, 6), round(upper, 6))
