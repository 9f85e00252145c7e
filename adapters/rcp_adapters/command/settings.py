"""The command adapter's settings, in each of the ways that people type them."""

import re
import shlex
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from rcp_runner import Settings


class CommandSettings(Settings):
    command: str
    """The program and its arguments: --set command='python3 play.py {game} {agent} {seed}'"""
    mode: Literal["once", "serve"] = "once"
    """`once` starts the program for each match. `serve` keeps it, and exchanges JSON lines."""
    reward_range: tuple[float, float] = (0, 1)
    """The worst and the best reward that the program can give, such as -1..1."""
    repeatable: bool = False
    """The program always gives the same result for the same match."""
    timed: bool = False
    """The program's moves are timed, so a busy machine changes results."""
    reads_opponent: bool = False
    """With mode=serve, the program heeds `opponent` and `seat`, so it can play tournaments."""
    files: list[Path] | None = None
    """A campaign refuses to resume if one of these changes. By default, the command's code."""
    max_output_mb: float = Field(32, gt=0)
    """A match that prints more than this is a failure."""

    @field_validator("command", mode="before")
    @classmethod
    def _join_arguments(cls, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        if any(type(item) not in (str, int, float) for item in value):
            raise ValueError('in a YAML list, quote each argument, as in "{game}"')
        return shlex.join(map(str, value))

    @field_validator("reward_range", mode="before")
    @classmethod
    def _split_range(cls, value: Any) -> Any:
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        try:
            low, high = map(float, re.split(r"\.{2,}|,", text.strip("[]() ")))
        except ValueError:
            raise ValueError("give the worst and the best reward, such as -1..1") from None
        if low >= high:
            raise ValueError("the first number must be below the second")
        return low, high
