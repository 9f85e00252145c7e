"""What a worker does with its adapter. Each public method is a job; all values are JSON."""

import json
import math
import numbers
import time
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from rcp_runner.contracts import fingerprints
from rcp_runner.contracts.adapter import Adapter, Match, Result
from rcp_runner.contracts.executor import WorkerSpec
from rcp_runner.contracts.registry import Registry
from rcp_runner.support.errors import RcpError, SetupError
from rcp_runner.support.settings import parse_settings

MAX_DETAILS_BYTES = 65_536


class Service:
    adapter: Adapter

    def start(self, spec: dict[str, Any], warm: bool) -> dict[str, Any]:
        """Build the adapter, and describe it."""
        wanted = WorkerSpec(**spec)
        kind = Registry(map(Path, wanted.plugins)).adapter(wanted.framework)
        adapter = self.adapter = kind(parse_settings(kind.Settings, wanted.settings, kind.name))
        own = fingerprints.retake(adapter, wanted.fingerprint)
        if different := fingerprints.differences(wanted.fingerprint, own):
            raise SetupError(f"This engine is not the campaign's: {different}.")
        if warm:
            adapter.warm_up()
        return {
            "versions": {str(key): str(value) for key, value in adapter.versions().items()},
            "repeatable": bool(adapter.repeatable),
            "timed": bool(adapter.timed),
            "match_timeout": float(adapter.match_timeout),
            "memory_mb": float(adapter.memory_mb),
        }

    def games(self) -> list[str]:
        return _names("game", self.adapter.games())

    def agents(self) -> list[str]:
        return _names("agent", self.adapter.agents())

    def select(self, kind: str, wanted: list[str], known: list[str]) -> list[str]:
        """Resolve names and patterns of one `kind`, "game" or "agent"; none means the default.

        Patterns also match the names in `known`, which the adapter need not list.
        """
        offered, default, check = self._catalogue(kind)
        if not wanted:
            return _names(kind, default())
        listed = set(offered)
        candidates = dict.fromkeys([*offered, *known])
        chosen: list[str] = []
        for name in wanted:
            if name in candidates or not set(name) & set("*?["):
                chosen.append(name)
            else:
                chosen += [each for each in candidates if fnmatchcase(each, name)] or [name]
        chosen = _names(kind, chosen)
        for name in chosen:
            if name not in listed:
                check(name)
        return chosen

    def recognise(self, kind: str, names: list[str]) -> list[str]:
        """Those of `names` that the adapter accepts."""
        offered, _, check = self._catalogue(kind)
        accepted = set(offered)
        for name in set(names) - accepted:
            try:
                check(name)
            except SetupError:
                continue
            accepted.add(name)
        return [name for name in names if name in accepted]

    def fingerprint(self, games: list[str], agents: list[str]) -> dict[str, Any]:
        return fingerprints.take(self.adapter, games, agents)

    def survey(self, game: str, agents: list[str]) -> list[str]:
        """Those of `agents` that can play `game`."""
        return [agent for agent in agents if self.adapter.can_play(game, agent)]

    def play(self, **match: Any) -> dict[str, Any]:
        cpu_before, before = self.adapter.cpu_seconds(), time.perf_counter()
        played = self.adapter.play(Match(**match))
        wall, cpu = time.perf_counter() - before, self.adapter.cpu_seconds() - cpu_before
        result = played if isinstance(played, Result) else Result(played)
        reward = _number("reward", result.reward, 1)
        if result.forfeit and reward:
            raise RcpError(f"A forfeit's reward must be 0, not {reward}.")
        details = json.dumps(dict(result.details), default=_plain) if result.details else None
        if details and len(details) > MAX_DETAILS_BYTES:
            raise RcpError(f"The match's details are over {MAX_DETAILS_BYTES:,} bytes.")
        return {
            "reward": reward,
            "cost": wall if result.cost is None else _number("cost", result.cost, 1e12),
            "forfeit": bool(result.forfeit),
            "details": details,
            "wall": wall,
            "cpu": max(cpu, 0.0),
        }

    def close(self) -> None:
        self.adapter.close()

    def _catalogue(
        self, kind: str
    ) -> tuple[list[str], Callable[[], Iterable[str]], Callable[[str], None]]:
        if kind == "game":
            return self.games(), self.adapter.default_games, self.adapter.check_game
        return self.agents(), self.adapter.default_agents, self.adapter.check_agent


def _names(kind: str, names: Iterable[object]) -> list[str]:
    if isinstance(names, str):
        raise SetupError(f"The adapter gave the text {names!r} where it must list {kind}s.")
    unique: dict[str, None] = {}
    for name in names:
        if not isinstance(name, str) or not name.strip() or not _is_text(name):
            raise SetupError(f"{name!r} cannot name a {kind}: names are text, and not empty.")
        unique[name] = None
    return list(unique)


def _is_text(name: str) -> bool:
    """Bytes that the command line could not decode arrive as surrogates, which cannot be stored."""
    return not any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in name)


def _number(what: str, value: object, most: float) -> float:
    number = float(value) if isinstance(value, numbers.Real | np.bool_) else math.nan
    if not 0 <= number <= most:
        raise RcpError(f"The {what} must be a number from 0 to {most:g}, not {value!r:.80}.")
    return number


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
