"""Reads a campaign, also while it runs. No query holds the file for long."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from rcp_runner.config.keys import Config
from rcp_runner.stats.tallies import Tally
from rcp_runner.store import database

_PAGE_ROWS = 5_000
_LARGEST_FILE_VERIFIED = 20_000_000


class PairRow(NamedTuple):
    id: int
    game: str
    agent: str
    selected: bool
    playable: bool | None
    """None until the adapter has been asked."""
    set_aside: bool
    streak: int
    """Failures since the last result."""
    next_number: int
    matches: int
    total: float
    squares: float
    cost_total: float
    costed: int
    forfeits: int
    played: int
    """The matches that were not imported."""
    wall: float

    @property
    def tally(self) -> Tally:
        return Tally(self.matches, self.total, self.squares, self.cost_total, self.costed)

    @property
    def in_play(self) -> bool:
        return bool(self.selected and self.playable and not self.set_aside)

    @property
    def counts(self) -> bool:
        """Whether the pair belongs in the results: it has matches, or will have."""
        return bool(self.matches or self.in_play)

    @property
    def unsurveyed(self) -> bool:
        return bool(self.selected and self.playable is None and not self.set_aside)


class MatchRow(NamedTuple):
    """One match, or an imported row whose `reward` and `cost` are means of `count` matches."""

    id: int
    game: str
    agent: str
    reward: float
    cost: float | None
    seed: int | None
    number: int | None
    count: int  # type: ignore[assignment]
    forfeit: bool
    wall: float | None
    cpu: float | None
    finished: float
    """Unix time."""
    host: str | None
    versions: str | None
    """JSON, as are the details."""
    details: str | None
    imported_from: str | None


class SourceRow(NamedTuple):
    """Where matches came from: a host with certain versions, or an imported file."""

    id: int
    host: str | None
    versions: str | None
    file: str | None
    digest: str | None
    added: float
    matches: int
    starved: int
    wall: float
    cpu: float


class FailureRow(NamedTuple):
    """The failures of one pair on one host, with the last of them."""

    game: str
    agent: str | None
    """None where the game itself could not be examined."""
    host: str
    failures: int
    kind: str
    at: float
    message: str


class RunRow(NamedTuple):
    started: float
    ended: float | None
    ending: str | None
    host: str
    allocator: str
    version: str


class VoidRow(NamedTuple):
    id: int
    at: float
    description: str
    matches: int


class CampaignReader:
    """Use in a `with` block. Voided matches are left out of everything."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._connection = database.connect(folder)
        try:
            self._prepare()
        except BaseException:
            self._connection.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def _prepare(self) -> None:
        self.query("PRAGMA query_only = ON")
        if (self.folder / database.FILE_NAME).stat().st_size <= _LARGEST_FILE_VERIFIED:
            self.verify()

    def verify(self) -> None:
        """Look at every page for damage."""
        if (verdict := self.query("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise database.damaged(self.folder, verdict.splitlines()[-1])

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise database.explain(self.folder, error) from None

    def meta(self, key: str) -> Any:
        """The value under this key of the meta table, or None."""
        rows = self.query("SELECT value FROM meta WHERE key = ?", [key])
        try:
            return json.loads(rows[0][0]) if rows else None
        except ValueError as error:
            raise database.damaged(self.folder, error) from None

    def config(self) -> Config:
        """What the last run was asked for; the defaults if there has been none."""
        return Config(**self.meta("config") or {})

    def pairs(self) -> list[PairRow]:
        return list(map(PairRow._make, self.query(_select(PairRow, "pairs"))))

    def sources(self) -> list[SourceRow]:
        return list(map(SourceRow._make, self.query(_select(SourceRow, "sources"))))

    def runs(self) -> list[RunRow]:
        return list(map(RunRow._make, self.query(_select(RunRow, "runs"))))

    def voids(self) -> list[VoidRow]:
        return list(map(VoidRow._make, self.query(_select(VoidRow, "voids"))))

    def estimates(self) -> list[tuple[int, float, float]]:
        """(matches, Unix time, estimated regret) as runs noted them since the last void."""
        return self.query("SELECT matches, at, regret FROM estimates ORDER BY matches")

    def failures(self) -> list[FailureRow]:
        """Most frequent first."""
        rows = self.query(
            "SELECT game, agent, host, n, kind, at, message FROM failures JOIN "
            "(SELECT max(id) AS id, count(*) AS n FROM failures GROUP BY game, agent, host) "
            "USING (id) ORDER BY n DESC, id DESC"
        )
        return list(map(FailureRow._make, rows))

    def matches(self) -> Iterator[MatchRow]:
        """The matches recorded by now, oldest first, read a page at a time."""
        newest = self.query("SELECT coalesce(max(id), 0) FROM matches")[0][0]
        for start in range(0, newest, _PAGE_ROWS):
            page = self.query(
                "SELECT m.id, game, agent, reward, cost, seed, number, count, forfeit, m.wall, "
                "m.cpu, finished, host, versions, details, file FROM matches AS m "
                "CROSS JOIN pairs ON pairs.id = pair CROSS JOIN sources ON sources.id = source "
                "WHERE m.id > ? AND m.id <= ? AND void IS NULL ORDER BY m.id",
                [start, min(start + _PAGE_ROWS, newest)],
            )
            yield from map(MatchRow._make, page)


def _select(row: Any, table: str) -> str:
    return f"SELECT {', '.join(row._fields)} FROM {table} ORDER BY id"
