"""From how a match ended to its reward. These maps are fixed: stored results depend on them."""

import math
from dataclasses import dataclass
from typing import Literal

WIN, DISQUALIFIED = 1, -100

Reward = Literal["win", "score"]


@dataclass(frozen=True)
class Ending:
    """One player's part of GVGAI's result."""

    status: int
    score: float
    forfeit: str | None = None
    """Why the player forfeits."""
    gave_up: bool = False


def reward_alone(ending: Ending, kind: Reward) -> float:
    if ending.forfeit:
        return 0.0
    won = float(ending.status == WIN)
    return won if kind == "win" else (won + _squashed(ending.score)) / 2


def reward_against(own: Ending, other: Ending, kind: Reward) -> float:
    """The two sides' rewards add up to 1, so equal endings give 0.5, be they wins or losses."""
    if own.forfeit or other.forfeit:
        lead = float(bool(other.forfeit) - bool(own.forfeit))
    elif own.gave_up or other.gave_up:  # GVGAI names no winner, so a loser could escape to a draw.
        lead = float(other.gave_up - own.gave_up)
    else:
        lead = reward_alone(own, kind) - reward_alone(other, kind)
    return (1 + lead) / 2


def _squashed(score: float) -> float:
    """Rises from 0 to 1. The logarithm keeps scores apart in games of units and of thousands."""
    size = math.log1p(abs(score))
    return (1 + math.copysign(size / (1 + size), score)) / 2
