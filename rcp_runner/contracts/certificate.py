"""How far a guarantee has been earned."""

from dataclasses import dataclass
from typing import Literal

from rcp_runner.contracts.goal import Goal

GameStatus = Literal["certified", "blocked", "open"]
Comparison = Literal["better", "worse", "no real difference", "undecided"]


@dataclass(frozen=True)
class Certificate:
    """Has an entry for each game with an active pair. Under `overall` they are all alike."""

    status: dict[str, GameStatus]
    """`blocked`: matches that failed or never finished mean that more play will not settle it."""
    gap: dict[str, float]
    """By how much the game's answer may still be wrong. It is certified at `epsilon` or less."""
    epsilon: float
    guarantee: str
    """A sentence on what is promised of the certified games."""
    compared: tuple[str, str] | None = None
    """With two agents and the goal `overall`: the one that `outcome` speaks of, then the other."""
    outcome: Comparison | None = None
    interval: tuple[float, float] | None = None
    """Holds the mean over games of the first of `compared`, less the second's."""

    def games(self, status: GameStatus) -> list[str]:
        return [game for game, its_status in self.status.items() if its_status == status]


def guarantee_in_words(
    goal: Goal, epsilon: float, delta: float, compared: tuple[str, str] | None = None
) -> str:
    promise = {
        "best": f"no certified game has an agent more than {epsilon:g} above its pick",
        "top": f"in no certified game is an agent that was left out more than {epsilon:g} "
        "above one that was picked",
        "beats": f"in no certified game is an agent on the wrong side of {goal.baseline} "
        f"by more than {epsilon:g}",
        "overall": f"no agent's mean over the games is more than {epsilon:g} above "
        "that of a certified pick",
    }[goal.kind]
    if compared:
        promise = (
            f"the interval holds the mean of {compared[0]} over the games, less that of "
            f"{compared[1]}; no real difference means {epsilon:g} or less"
        )
    return f"With a chance of at least {100 * (1 - delta):.10g}%, whenever play stops, {promise}."
