"""Where a falling regret is heading. It costs nothing, and is rougher than a forecast."""

import math
from collections.abc import Sequence

import numpy as np

History = Sequence[tuple[int, float]]
"""Matches played and the estimated regret then, oldest first."""

# The trend is that of the last three quarters of the matches.
_SPAN = 4
# Regret falls as matches to a power. A short history counts for less than this usual one.
_USUAL_POWER, _WEIGHT_OF_USUAL = -1.0, 0.1
_FLATTEST_POWER, _STALLED_POWER = -0.4, -0.15
# The first sweeps over the pairs may leave the estimate flat under any allocator.
_MATCHES_A_PAIR_BEFORE_A_STALL = 3


def matches_to_target(history: History, target: float, pairs: int = 0) -> int | None:
    """The further matches that would bring regret to `target`; None if stalled or unknown."""
    if history and history[-1][1] <= target:
        return 0
    recent = _recent(history)
    if len(recent) < 2 or has_stalled(history, pairs):
        return None
    power = min(_power(recent, _WEIGHT_OF_USUAL), _FLATTEST_POWER)
    matches, regret = recent[-1]
    return math.ceil(matches * math.expm1(min(math.log(target / regret) / power, 50)))


def has_stalled(history: History, pairs: int = 0) -> bool:
    """Whether regret hardly fell while the matches of a campaign of `pairs` grew fourfold."""
    recent = _recent([one for one in history if one[0] >= _MATCHES_A_PAIR_BEFORE_A_STALL * pairs])
    is_long = len(recent) > 2 and recent[-1][0] >= _SPAN * recent[0][0]
    return is_long and _power(recent, 0) > _STALLED_POWER


def _recent(history: History) -> History:
    points = [(matches, regret) for matches, regret in history if matches > 0 and regret > 0]
    old = sum(_SPAN * matches <= points[-1][0] for matches, _ in points)
    return points[max(old - 1, 0) :]


def _power(points: History, weight_of_usual: float) -> float:
    """The slope of log regret on log matches."""
    x, y = np.log(points).T
    x -= x.mean()
    covariance = float(np.mean(x * y)) + weight_of_usual * _USUAL_POWER
    return covariance / (float(np.mean(x * x)) + weight_of_usual)
