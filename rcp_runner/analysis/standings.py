"""Who leads each game, and how firmly."""

from typing import Literal, NamedTuple

import numpy as np

from rcp_runner.analysis.assessment import Assessment
from rcp_runner.stats.intervals import wilson
from rcp_runner.store.reader import PairRow

Verdict = Literal["clear", "tied", "open"]

_FEWEST_FOR_A_TIE = 5
_NEGLIGIBLE_GAP = 0.05


class PairResult(NamedTuple):
    """`lower` and `upper` are a 95% Wilson interval, which adaptive sampling makes descriptive."""

    game: str
    agent: str
    matches: int
    mean: float | None
    lower: float
    upper: float
    forfeits: int
    mean_cost: float | None
    set_aside: bool


class Standing(NamedTuple):
    game: str
    best: PairResult | None
    runner_up: PairResult | None
    verdict: Verdict
    regret: float | None
    """An estimate of how far the best agent's true mean lies above the recommended one's."""
    agents: list[PairResult]
    """The recommended agent, then the others by falling mean."""


def standings(rows: list[PairRow], assessment: Assessment) -> list[Standing]:
    """One for each game that has matches or will have, by name."""
    unsurveyed = {row.game for row in rows if row.unsurveyed}
    rows = [row for row in rows if row.counts or (row.selected and row.set_aside)]
    counts = np.array([row.matches for row in rows], float)
    means = np.array([row.total for row in rows], float) / np.maximum(counts, 1)
    means = means.clip(0, 1).round(12)
    lower, upper = (bound.clip(0, 1).tolist() for bound in wilson(means, counts))
    by_game: dict[str, list[PairResult]] = {}
    for row, mean, low, high in zip(rows, means.tolist(), lower, upper, strict=True):
        cost = row.cost_total / row.costed if row.costed else None
        by_game.setdefault(row.game, []).append(
            PairResult(
                *(row.game, row.agent, row.matches, mean if row.matches else None, low, high),
                *(row.forfeits, cost, bool(row.set_aside)),
            )
        )
    return [
        _standing(game, by_game[game], assessment, complete=game not in unsurveyed)
        for game in sorted(by_game, key=str.casefold)
    ]


def _standing(
    game: str, agents: list[PairResult], assessment: Assessment, *, complete: bool
) -> Standing:
    recommended = assessment.best.get(game)
    agents.sort(
        key=lambda pair: (
            pair.agent == recommended and not assessment.by_mean,
            -1 if pair.mean is None else pair.mean,
            pair.agent == recommended,
            pair.matches,
        ),
        reverse=True,
    )
    best, *rivals = agents
    regret = assessment.regret.get(game)
    if best.mean is None and best.agent != recommended:
        return Standing(game, None, None, "open", regret, agents)
    runner_up = rivals[0] if rivals and rivals[0].matches else None
    verdict = _verdict(best, rivals) if complete else "open"
    return Standing(game, best, runner_up, verdict, regret, agents)


def _verdict(best: PairResult, rivals: list[PairResult]) -> Verdict:
    # A rival that was set aside unplayed cannot be judged. `status` lists it.
    judged = [rival for rival in rivals if rival.matches or not rival.set_aside]
    contenders = [rival for rival in judged if rival.upper >= best.lower]
    if not contenders:
        return "clear"
    if min(pair.matches for pair in (best, contenders[0])) < _FEWEST_FOR_A_TIE:
        return "open"
    level = contenders[0].mean == best.mean
    widest_gap = max(contenders[0].upper - best.lower, best.upper - contenders[0].lower)
    return "tied" if level or widest_gap <= _NEGLIGIBLE_GAP else "open"
