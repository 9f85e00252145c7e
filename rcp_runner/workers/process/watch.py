"""Notices when an engine, a game or an agent is edited while a worker plays it."""

import builtins
import io
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from rcp_runner.contracts import fingerprints
from rcp_runner.contracts.adapter import Adapter, Match
from rcp_runner.contracts.fingerprints import AGENT, GAME, SCORING, Fingerprint
from rcp_runner.support.errors import Edited, RcpError, SetupError

# Two writes this close together may leave the same time on a file.
_COARSEST_CLOCK_SECONDS = 2
_QUICK_SECONDS, _REST_PER_SECOND_SPENT = 0.005, 100

_Stamp = tuple[int, ...] | None


class _Part:
    """Some values of the fingerprint, and the files that the adapter read to work them out.

    Hashing an engine at every match would be too slow, so it is done again only if one of those
    files has been touched. Values that came from no file are `polled` instead: every time if that
    is quick, and otherwise as often as a hundredth of the worker's time allows.
    """

    def __init__(self, take: Callable[[], Mapping[str, Any]], *, polled: bool) -> None:
        self._take, self._polled = take, polled
        self._next_poll = 0.0
        self._stamps: dict[str, _Stamp] = {}
        self.values = self._retake()

    def change(self) -> str:
        """What differs from the first time, if anything."""
        stamps = self._stamps.items()
        untouched = all(stamp and stamp == _stamp(path) for path, stamp in stamps)
        if untouched and (stamps or not self._polled or time.monotonic() < self._next_poll):
            return ""
        started = time.thread_time()
        try:
            now = dict.fromkeys(self.values) | self._retake()
        except (RcpError, OSError) as error:
            return str(error).rstrip(".")
        if change := fingerprints.differences(self.values, now):
            self._stamps = dict.fromkeys(self._stamps)
        elif (spent := time.thread_time() - started) > _QUICK_SECONDS:
            self._next_poll = time.monotonic() + _REST_PER_SECOND_SPENT * spent
        return change

    def _retake(self) -> Fingerprint:
        stamps = {path: _stamp(path) for path in self._stamps}
        with _noting_reads(stamps):
            values = fingerprints.as_stored(self._take())
        self._stamps = stamps
        return values


class Watch:
    """Holds a worker to the campaign's fingerprint, at its start and around each match."""

    def __init__(self, adapter: Adapter, expected: Mapping[str, Any]) -> None:
        self._adapter, self._expected = adapter, expected
        self._engine = _Part(adapter.fingerprint, polled=False)
        self._parts = {
            prefix + name: _Part(partial(_digest, take, prefix, name), polled=True)
            for prefix, take in (
                (GAME, adapter.game_fingerprint),
                (AGENT, adapter.agent_fingerprint),
            )
            for name in fingerprints.names_in(expected, prefix)
        }
        found = dict(self._engine.values)
        for part in self._parts.values():
            found |= part.values
        if different := fingerprints.differences(expected, found):
            raise SetupError(f"This engine is not the campaign's: {different}.")

    def check(self, match: Match) -> None:
        """Raises `Edited` if a result of this match would be unlike the campaign's others."""
        keys = (GAME + match.game, AGENT + match.agent, AGENT + (match.opponent or match.agent))
        parts = [self._engine, *filter(None, map(self._parts.get, dict.fromkeys(keys)))]
        scoring = {SCORING + match.game: self._adapter.scoring_revision(match.game)}
        expected = {key: self._expected.get(key, 0) for key in scoring}
        changes = [fingerprints.differences(expected, scoring), *(p.change() for p in parts)]
        if change := "; ".join(filter(None, changes)):
            raise Edited(
                f"Something was edited during the run: {change}. The run has stopped, and scored "
                "no match that the new version played. Restore the earlier one and resume. Or, to "
                "keep the edit, void that game's or agent's matches or start another campaign."
            )


def _digest(take: Callable[[str], str | None], prefix: str, name: str) -> Fingerprint:
    return {prefix + name: take(name)}


def _stamp(path: str) -> _Stamp:
    """None where the file's times cannot vouch for it."""
    try:
        stat = os.stat(path)  # noqa: PTH116
    except OSError:
        return (0,)
    if abs(time.time() - stat.st_ctime) < _COARSEST_CLOCK_SECONDS:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


@contextmanager
def _noting_reads(stamps: dict[str, _Stamp]) -> Iterator[None]:
    """An audit hook would see the same, but could never be removed, and would slow agents."""
    real = io.open

    def noting(file: Any, *arguments: Any, **options: Any) -> Any:
        if not isinstance(file, int):
            path = os.path.abspath(os.fsdecode(file))  # noqa: PTH100
            stamps.setdefault(path, _stamp(path))
        return real(file, *arguments, **options)

    builtins.open = io.open = noting
    try:
        yield
    finally:
        builtins.open = io.open = real
