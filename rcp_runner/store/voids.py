"""Withdraws matches from every estimate, reversibly. They stay in the log, marked."""

import json
import sqlite3
import time
from dataclasses import dataclass, fields
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path

from rcp_runner.contracts import fingerprints
from rcp_runner.store.reader import CampaignReader
from rcp_runner.store.writer import FORGET_ASSESSMENT, Store
from rcp_runner.support.errors import SetupError, unknown_name

_PAIR_SUMS = ("matches", "total", "squares", "cost_total", "costed", "forfeits", "played", "wall")
_SOURCE_SUMS = ("matches", "starved", "wall", "cpu")
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_VOIDED = "SELECT pair, number FROM matches WHERE void = ? AND number IS NOT NULL"


@dataclass(frozen=True)
class Selection:
    """The matches that meet every condition given. Names may be patterns."""

    host: tuple[str, ...] = ()
    game: tuple[str, ...] = ()
    agent: tuple[str, ...] = ()
    imported: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    starved: bool = False

    def __str__(self) -> str:
        words = []
        for field in fields(self):
            if value := getattr(self, field.name):
                text = ", ".join(value) if isinstance(value, tuple) else value
                words.append(field.name if value is True else f"{field.name} {text}")
        return "; ".join(words)


def count(folder: Path, selection: Selection) -> int:
    with CampaignReader(folder) as reader:
        return _count(reader, *_conditions(reader, selection))


def void(folder: Path, selection: Selection) -> tuple[int, int]:
    """Returns the void's number, which undoes it, and how many matches it withdrew."""
    with Store(folder) as store:
        where, values = _conditions(store, selection)
        if not (matches := _count(store, where, values)):
            raise SetupError(f"No match fits ({selection}), so nothing was voided.")
        with store.transaction() as connection:
            row = (
                time.time(),
                str(selection),
                matches,
                json.dumps(store.meta("fingerprint") or {}),
            )
            number = connection.execute(
                "INSERT INTO voids VALUES (NULL, ?, ?, ?, ?)", row
            ).lastrowid
            connection.execute(f"UPDATE matches SET void = ? WHERE {where}", [number, *values])
            # Their pairs will meet the same seeds again, as the other agents did.
            connection.execute(f"INSERT OR IGNORE INTO vacancies {_VOIDED}", [number])
            _recount(connection)
    return int(number or 0), matches


def undo(folder: Path, number: int) -> int:
    """Returns how many matches came back."""
    with Store(folder) as store:
        known = {void.id: void.matches for void in store.voids()}
        if number not in known:
            raise unknown_name("void", str(number), map(str, known))
        ((then,),) = store.query("SELECT fingerprint FROM voids WHERE id = ?", [number])
        if different := fingerprints.differences(json.loads(then), store.meta("fingerprint") or {}):
            raise SetupError(f"Void {number} cannot be undone, because since then {different}.")
        with store.transaction() as connection:
            connection.execute(
                f"DELETE FROM vacancies WHERE (pair, number) IN ({_VOIDED})", [number]
            )
            connection.execute("UPDATE matches SET void = NULL WHERE void = ?", [number])
            connection.execute("DELETE FROM voids WHERE id = ?", [number])
            _recount(connection)
    return known[number]


def _count(reader: CampaignReader, where: str, values: list[object]) -> int:
    return int(reader.query(f"SELECT total(count) FROM matches WHERE {where}", values)[0][0])


def _conditions(reader: CampaignReader, selection: Selection) -> tuple[str, list[object]]:
    if not str(selection):
        raise SetupError("Say which matches to void, for example with --host, --game or --since.")
    pairs, sources = reader.pairs(), reader.sources()
    conditions, values = ["void IS NULL"], list[object]()
    for kind, column, patterns, names in (
        ("game", "pair", selection.game, {pair.id: pair.game for pair in pairs}),
        ("agent", "pair", selection.agent, {pair.id: pair.agent for pair in pairs}),
        ("host", "source", selection.host, {s.id: s.host for s in sources if s.host}),
        ("import", "source", selection.imported, {s.id: s.file for s in sources if s.file}),
    ):
        if patterns:
            chosen = _matching(kind, patterns, set(names.values()))
            conditions.append(f"{column} {_IN_LIST}")
            values.append(json.dumps([key for key, name in names.items() if name in chosen]))
    for comparison, moment in ((">=", selection.since), ("<", selection.until)):
        if moment:
            conditions.append(f"finished {comparison} ?")
            values.append(moment.timestamp())
    return " AND ".join(conditions + ["starved"] * selection.starved), values


def _matching(kind: str, patterns: tuple[str, ...], names: set[str]) -> set[str]:
    chosen: set[str] = set()
    for pattern in patterns:
        found = names & {pattern} or {name for name in names if fnmatchcase(name, pattern)}
        if not found:
            raise unknown_name(kind, pattern, names)
        chosen |= found
    return chosen


def _recount(connection: sqlite3.Connection) -> None:
    """Sum the log afresh: subtracting would leave rounding errors as a trace of the voided."""
    for table, key, sums in (("pairs", "pair", _PAIR_SUMS), ("sources", "source", _SOURCE_SUMS)):
        connection.execute(f"UPDATE {table} SET {', '.join(f'{name} = 0' for name in sums)}")
        connection.execute(
            f"UPDATE {table} SET {', '.join(f'{name} = fresh.{name}' for name in sums)} FROM "
            f"(SELECT {key}, {', '.join(f'sum({name}) AS {name}' for name in sums)} "
            f"FROM addends GROUP BY {key}) AS fresh WHERE {table}.id = fresh.{key}"
        )
    connection.execute(FORGET_ASSESSMENT)
    connection.execute("DELETE FROM estimates")
