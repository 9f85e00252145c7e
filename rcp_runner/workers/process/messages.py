"""The requests that a run makes of its workers, and their answers, as types over plain JSON."""

from dataclasses import dataclass
from typing import Any, Literal, Self

from rcp_runner.contracts.adapter import Match
from rcp_runner.contracts.executor import Job

Kind = Literal["game", "agent"]
KINDS: tuple[Kind, ...] = ("game", "agent")

Features = dict[str, float | bool | str]


@dataclass(frozen=True)
class Played:
    """A checked `Result`, with what the worker measured."""

    reward: float
    cost: float
    forfeit: bool
    details: str | None
    """JSON."""
    wall: float
    cpu: float
    opponent_forfeit: bool = False
    timed: bool = False
    overrun: float | None = None
    opponent_overrun: float | None = None
    record: str | None = None
    """Present only if it was asked for or a side forfeited, and the adapter could give it."""

    @classmethod
    def of(cls, value: dict[str, Any]) -> Self:
        """From the value of a `play_job`'s outcome."""
        return cls(**value)


def play_job(job_id: int, match: Match, keep_record: bool = False) -> Job:
    return Job(job_id, "play", {**vars(match), "keep_record": keep_record})


def survey_job(job_id: int, game: str, agents: list[str]) -> Job:
    """Its outcome's value lists those of `agents` that can play `game`."""
    return Job(job_id, "survey", {"game": game, "agents": agents})


def features_job(job_id: int, game: str) -> Job:
    """Its outcome's value is the game's `Features`."""
    return Job(job_id, "features", {"game": game})
