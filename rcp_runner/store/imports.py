"""Brings a table of results into a campaign, whole or not at all."""

import hashlib
import itertools
import json
import logging
import os
import pickle
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, NamedTuple

from rcp_runner.store import database
from rcp_runner.store.reader import CampaignReader
from rcp_runner.store.rows import PairRow, SourceRow
from rcp_runner.store.writer import Store
from rcp_runner.support.errors import RcpError, SetupError, unknown_name
from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.reader import Row, open_table

log = logging.getLogger(__name__)

_BATCH_ROWS = 10_000
_MOST_NAMES_WARNED = 10


class Imported(NamedTuple):
    name: str
    """What `void --imported` knows these matches by."""
    matches: int
    games: int
    agents: int


@dataclass(slots=True)
class _PairSums:
    position: int
    matches: int = 0
    total: float = 0.0
    seeds: int = 0


@dataclass
class _Contents:
    """The sums of a file's rows. Unlike its bytes, they survive sorting and re-saving."""

    pairs: dict[tuple[str, str], _PairSums] = field(default_factory=dict)
    matches: int = 0
    cost: float = 0.0
    digests: set[str] = field(default_factory=set)
    """Of the whole, and of each beginning that is as long as an earlier import."""

    def add(self, row: Row, count: int) -> int:
        """Returns the position of the row's pair."""
        if (sums := self.pairs.get((row.game, row.agent))) is None:
            sums = self.pairs[row.game, row.agent] = _PairSums(len(self.pairs))
        sums.matches += count
        sums.total += row.reward * count
        sums.seeds += row.seed or 0
        self.matches += count
        self.cost += (row.cost or 0) * count
        return sums.position

    def digest(self) -> str:
        sums = [(pair, s.matches, _roughly(s.total), s.seeds) for pair, s in self.pairs.items()]
        text = json.dumps([sorted(sums), _roughly(self.cost)])
        return f"{self.matches}:{hashlib.sha256(text.encode()).hexdigest()}"


def _roughly(total: float) -> str:
    """Rounds twice, or the order of the rows would decide which way a last 5 goes."""
    return f"{float(f'{total:.10g}'):.6g}"


def import_table(
    folder: Path,
    path: Path,
    options: TableOptions,
    *,
    assumed_matches: int | None = None,
    again: bool = False,
) -> Imported:
    """Start or top up the campaign in `folder`. With `again`, repeated results are no mistake."""
    lengths = _lengths_of_imports(folder)
    # The whole file is checked before the campaign is touched, and a pipe is read only once.
    try:
        with tempfile.TemporaryFile() as spool:
            contents = _spool(path, options, assumed_matches, lengths, spool)
            is_new = not folder.exists()
            with Store(folder, create=True) as store:
                try:
                    return _record(store, path, contents, spool, again=again)
                except BaseException:
                    if is_new:
                        shutil.rmtree(folder, ignore_errors=True)
                    raise
    except OSError as error:
        raise RcpError(
            f"Nothing was imported: {error.strerror}. Set TMPDIR to a folder with room for {path}."
        ) from None


def _lengths_of_imports(folder: Path) -> set[int]:
    if not database.exists(folder):
        return set()
    with CampaignReader(folder) as reader:
        return {_length(source) for source in reader.sources() if source.digest}


def _length(source: SourceRow) -> int:
    return int(str(source.digest).partition(":")[0])


def _spool(
    path: Path, options: TableOptions, assumed: int | None, lengths: set[int], spool: IO[bytes]
) -> _Contents:
    contents = _Contents()

    def spooled(row: Row) -> tuple[object, ...]:
        if not (count := row.count or assumed):
            raise SetupError(
                f"{path}, line {row.line}: the mean of {row.agent!r} in {row.game!r} has no number "
                "of matches. Name their column with --count-column, or give one number for all "
                "such means with --assume-matches."
            )
        position = contents.add(row, count)
        if contents.matches in lengths:
            contents.digests.add(contents.digest())
        return position, row.seed, row.reward, count, row.cost

    with open_table(path, options) as table:
        rows = map(spooled, table)
        while batch := list(itertools.islice(rows, _BATCH_ROWS)):
            pickle.dump(batch, spool)
    contents.digests.add(contents.digest())
    return contents


def _unspool(spool: IO[bytes], pair_ids: list[int]) -> Iterator[tuple[object, ...]]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        for position, *values in pickle.load(spool):
            yield pair_ids[position], *values


def _record(
    store: Store, path: Path, contents: _Contents, spool: IO[bytes], *, again: bool
) -> Imported:
    known, now = store.pairs(), time.time()
    earlier = [source for source in store.sources() if source.matches]
    name = _free_name(path, earlier)
    if not again:
        _notice_earlier_import(path, contents, earlier)
    with store.transaction() as connection:
        source = connection.execute(
            "INSERT INTO sources (file, digest, added) VALUES (?, ?, ?)",
            (name, contents.digest(), now),
        ).lastrowid
        # Numbers move on, so that a campaign that was exported does not play its seeds again.
        pair_ids = [
            connection.execute(
                "INSERT INTO pairs (game, agent, next_number) VALUES (?, ?, ?) ON CONFLICT "
                "DO UPDATE SET next_number = next_number + excluded.next_number RETURNING id",
                (*pair, sums.matches),
            ).fetchall()[0][0]
            for pair, sums in contents.pairs.items()
        ]
        connection.executemany(
            "INSERT INTO matches (source, finished, pair, seed, reward, count, cost) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((source, now, *row) for row in _unspool(spool, pair_ids)),
        )
        if earlier and not again and any(sums.seeds for sums in contents.pairs.values()):
            _notice_known_seeds(connection, path, contents, source)
    games, agents = (list(dict.fromkeys(names)) for names in zip(*contents.pairs, strict=True))
    for kind, names in (("game", games), ("agent", agents)):
        _warn_of_new_names(kind, names, known)
    return Imported(name, contents.matches, len(games), len(agents))


def _free_name(path: Path, earlier: list[SourceRow]) -> str:
    """Two files of one name must not be voided together."""
    name, taken = os.fsencode(path.name).decode(errors="replace"), {s.file for s in earlier}
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return next(candidate for candidate in names if candidate not in taken)


def _notice_earlier_import(path: Path, contents: _Contents, earlier: list[SourceRow]) -> None:
    repeated = [source for source in earlier if source.digest in contents.digests]
    if not repeated:
        return
    source = max(repeated, key=_length)
    if _length(source) == contents.matches:
        day = time.strftime("%Y-%m-%d", time.localtime(source.added))
        raise _repeated(f"{path} was already imported, as {source.file} on {day}")
    log.warning(
        "%s begins with the results already imported as %s. If they are the same matches, they "
        "now count twice: void that import.",
        *(path, source.file),
    )


def _notice_known_seeds(
    connection: sqlite3.Connection, path: Path, contents: _Contents, source: int | None
) -> None:
    (repeated,) = connection.execute(
        "SELECT count(*) FROM matches WHERE source = :new AND seed IS NOT NULL "
        "AND (pair, seed, reward) IN (SELECT pair, seed, reward FROM matches "
        "WHERE source != :new AND void IS NULL AND seed IS NOT NULL)",
        {"new": source},
    ).fetchone()
    if repeated == contents.matches:
        raise _repeated(f"Every match in {path} is already in the campaign, with the same seed")
    if repeated:
        log.warning(
            "%s: the campaign already had the game, agent, seed and reward of %s of these "
            "matches. If they are the same matches, they now count twice.",
            *(path, f"{repeated:,}"),
        )


def _repeated(finding: str) -> SetupError:
    return SetupError(f"{finding}, so nothing was added. If these are other matches, pass --again.")


def _warn_of_new_names(kind: str, names: list[str], pairs: list[PairRow]) -> None:
    known = {getattr(pair, kind) for pair in pairs if pair.selected or pair.matches}
    new = [name for name in names if name not in known] if known else []
    for name in new[:_MOST_NAMES_WARNED]:
        log.warning("%s It was imported as a new %s.", unknown_name(kind, name, known), kind)
    if (more := len(new) - _MOST_NAMES_WARNED) > 0:
        log.warning("Further %ss that are new to the campaign: %s.", kind, f"{more:,}")
