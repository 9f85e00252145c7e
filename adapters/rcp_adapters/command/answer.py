"""Reads the line in which a program gives a match's result."""

import json
import re
from collections.abc import Mapping
from typing import Any

from rcp_runner import RcpError, Result

_LONGEST_LINE = 1_000_000
_LONGEST_COST = 1e9
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def read_answer(
    line: bytes, request: Mapping[str, object], reward_range: tuple[float, float], *, serving: bool
) -> Result:
    """Raises `RcpError`, with words that follow "The program", unless `line` is a sound answer."""
    if len(line) > _LONGEST_LINE:
        raise RcpError(f"answered with a line of more than {_LONGEST_LINE:,} bytes")
    text = line.decode("utf-8-sig", "replace").strip()
    try:
        fields = _fields(text, serving)
        for key, asked in request.items():
            # The kept program's answers can fall out of step; one that runs once cannot.
            if serving and str(fields.pop(key, asked)) != str(asked):
                raise ValueError(f"that is for another match, as this one's {key} is {asked!r}")
        return _result(fields, *reward_range)
    except ValueError as error:
        raise RcpError(f"answered {text[:200]!r}, but {error}") from None


def _fields(text: str, serving: bool) -> dict[str, Any]:
    if not serving and _NUMBER.fullmatch(text):
        return {"reward": float(text)}
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if isinstance(fields, dict):
        return fields
    wanted = "each line of its output must be" if serving else "its last line must be a number or"
    raise ValueError(f'{wanted} a JSON object such as {{"reward": 1}}. Print the rest to stderr')


def _result(fields: dict[str, Any], low: float, high: float) -> Result:
    if fields.pop("error", None):
        raise ValueError("that reports an error")
    reward, cost = fields.pop("reward", None), fields.pop("cost", None)
    forfeit = fields.pop("forfeit", None)
    if type(reward) not in (int, float) or reward != reward:
        raise ValueError('"reward" must be a number')
    if not low <= reward <= high:
        raise ValueError(
            f"the reward must be from {low:g} to {high:g}. For another scale, set reward_range"
        )
    if cost is not None and not (type(cost) in (int, float) and 0 <= cost < _LONGEST_COST):
        raise ValueError('"cost" must be a number of seconds')
    if forfeit is not None and not isinstance(forfeit, bool):
        raise ValueError('"forfeit" must be true or false')
    if forfeit and reward != low:
        raise ValueError(f"a forfeit must have the worst reward, {low:g}")
    if isinstance(fields.get("details"), dict):
        fields |= fields.pop("details")
    return Result((reward - low) / (high - low), cost, bool(forfeit), fields)
