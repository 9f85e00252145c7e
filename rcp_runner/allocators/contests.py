"""From bounds on some means to an answer, and to how far it may still be wrong.

The *entrants* are one game's pairs or, for the goal `overall`, the agents.
"""

from typing import NamedTuple

import numpy as np

from rcp_runner.contracts.certificate import Comparison, GameStatus
from rcp_runner.stats.tallies import Floats, Ints, Mask


class Bounds(NamedTuple):
    """On means or their differences, with missing matches counted in the worst way."""

    lower: Floats
    upper: Floats
    highest_lower: Floats
    """How far more play could raise `lower`."""
    lowest_upper: Floats

    def less(self, entrant: int) -> "Bounds":
        """Bounds on each mean less that of `entrant`."""
        return Bounds(
            lower=self.lower - self.upper[entrant],
            upper=self.upper - self.lower[entrant],
            highest_lower=self.highest_lower - self.lowest_upper[entrant],
            lowest_upper=self.lowest_upper - self.highest_lower[entrant],
        )

    def within(self, other: "Bounds | None") -> "Bounds":
        """What holds if both do."""
        if other is None:
            return self
        return Bounds(
            lower=np.maximum(self.lower, other.lower),
            upper=np.minimum(self.upper, other.upper),
            highest_lower=np.minimum(self.highest_lower, other.highest_lower),
            lowest_upper=np.maximum(self.lowest_upper, other.lowest_upper),
        )


class Contest(NamedTuple):
    """Arrays have a place for each of `entrants`, and `anchor` is such a place."""

    entrants: Ints
    chosen: Mask
    anchor: int
    """What the others are measured from: the baseline, or the weakest of the chosen."""
    bounds: Bounds
    shortfalls: Floats
    """How far each may still lie on the wrong side of the anchor."""
    gap: float
    """The largest shortfall."""
    unsettled: Mask
    """Those whose shortfall is above epsilon, and which more play may yet settle."""
    status: GameStatus

    def in_play(self) -> Mask:
        """The anchor, and those whose place beside it is unsettled."""
        in_play = self.unsettled.copy()
        in_play[self.anchor] = True
        return in_play

    def entrants_in_play(self) -> Ints:
        return self.entrants[self.in_play()]


def contest_for_places(
    entrants: Ints, ranking: Ints, places: int, bounds: Bounds, epsilon: float, *, missing: bool
) -> Contest:
    """The answer is the last `places` of `ranking`. `bounds` are on the means."""
    top = ranking[-places:]
    chosen = np.zeros(len(entrants), bool)
    chosen[top] = True
    anchor = top.item(bounds.lower[top].argmin())
    shortfalls = np.where(chosen, 0, bounds.upper) - bounds.lower.item(anchor)
    at_best = bounds.lowest_upper - bounds.highest_lower.item(anchor) if missing else None
    return _concluded(entrants, chosen, anchor, bounds, shortfalls, at_best, epsilon)


def contest_for_sides(
    entrants: Ints, above: Mask, anchor: int, bounds: Bounds, epsilon: float, *, missing: bool
) -> Contest:
    """The answer is those `above` the anchor. `bounds` are on differences from it."""
    shortfalls = np.where(above, -bounds.lower, bounds.upper)
    shortfalls[anchor] = 0
    at_best = np.where(above, -bounds.highest_lower, bounds.lowest_upper) if missing else None
    return _concluded(entrants, above, anchor, bounds, shortfalls, at_best, epsilon)


def contest_for_lead(
    entrants: Ints, anchor: int, bounds: Bounds, epsilon: float, *, missing: bool
) -> Contest:
    """The answer is the anchor. `bounds` are on differences from it.

    Between two entrants, it must also be known whether they differ.
    """
    chosen = np.arange(len(entrants)) == anchor

    def shortfalls(lower: Floats, upper: Floats) -> Floats:
        if len(entrants) == 2:
            upper = np.where(upper < 0, upper, np.maximum(upper, -lower))
        return np.where(chosen, 0, upper)

    now = shortfalls(bounds.lower, bounds.upper)
    at_best = shortfalls(bounds.highest_lower, bounds.lowest_upper) if missing else None
    return _concluded(entrants, chosen, anchor, bounds, now, at_best, epsilon, patience=2)


def comparison(lower: float, upper: float, epsilon: float) -> Comparison:
    """What bounds on one agent's mean less another's say of the first."""
    if lower > 0:
        return "better"
    if upper < 0:
        return "worse"
    return "no real difference" if max(upper, -lower) <= epsilon else "undecided"


def _concluded(
    entrants: Ints,
    chosen: Mask,
    anchor: int,
    bounds: Bounds,
    shortfalls: Floats,
    at_best: Floats | None,
    epsilon: float,
    patience: float = 1,
) -> Contest:
    """`at_best` are the least shortfalls that play could reach, if any matches are missing."""
    gap = shortfalls.item(shortfalls.argmax())
    unsettled = shortfalls > epsilon
    status: GameStatus = "open" if gap > epsilon else "certified"
    if at_best is not None and gap > epsilon:
        # A shortfall that tends to epsilon itself would never be found above it, nor below.
        unsettled &= (at_best <= epsilon) & (shortfalls - at_best > epsilon / patience)
        status = "open" if unsettled.any() else "blocked"
    return Contest(entrants, chosen, anchor, bounds, shortfalls, gap, unsettled, status)
