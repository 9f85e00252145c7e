"""Words and figures that several parts of the page must spell alike."""

from typing import Literal

from rcp_runner.analysis.standings import Interval, Standing
from rcp_runner.support.durations import format_duration

_SHORTEST_TIME = 0.01


def verdict(standing: Standing) -> str:
    return "unplayed" if standing.chance is None else standing.verdict


def outcome(difference: Interval) -> Literal["better", "worse", "unsure"]:
    """The side of zero on which the whole interval lies."""
    return "better" if difference.lower > 0 else "worse" if difference.upper < 0 else "unsure"


def cost(value: float | None) -> str | None:
    if value is None:
        return None
    if 0 < value < 0.001:
        return "under 0.001"
    return f"{value:,.3f}" if value < 10 else f"{value:,.1f}"


def time_taken(seconds: float) -> str:
    return format_duration(seconds) if seconds >= _SHORTEST_TIME else f"under {_SHORTEST_TIME}s"
