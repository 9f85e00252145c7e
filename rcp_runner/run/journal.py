"""The changes that a running campaign makes to its store. Each is queued for the next commit."""

import json
import socket
import time
from collections.abc import Iterable
from importlib.metadata import version

from rcp_runner.contracts.executor import Outcome
from rcp_runner.run.pair import Pair, Ticket
from rcp_runner.store.writer import Store

STARVED_BELOW = 0.75
"""A timed match that got less than this share of one core was starved."""


class Journal:
    def __init__(self, store: Store, *, timed: bool) -> None:
        self._store, self._queue = store, store.queue
        vacant = "SELECT id FROM pairs WHERE EXISTS (SELECT 1 FROM vacancies WHERE pair = pairs.id)"
        self._vacancies = {pair: list[int]() for (pair,) in store.query(vacant)}
        self._timed = timed
        sources = store.sources()
        self._sources = {(s.host, s.versions): s.id for s in sources if s.file is None}
        self._last_source = max((source.id for source in sources), default=0)
        self._last_run = store.query("SELECT coalesce(max(id), 0) FROM runs")[0][0]
        self._position = store.query("SELECT coalesce(max(position), 0) FROM pending")[0][0]

    def run_started(self, allocator: str) -> None:
        self._last_run += 1
        self._queue(
            "INSERT OR IGNORE INTO runs VALUES (?, ?, NULL, NULL, ?, ?, ?)",
            *(self._last_run, time.time(), socket.gethostname(), allocator, version("rcp-runner")),
        )

    def run_ended(self, ending: str) -> None:
        self._queue(
            "UPDATE runs SET ended = ?, ending = ? WHERE id = ?",
            *(time.time(), ending, self._last_run),
        )

    def issue(self, pair: Pair) -> Ticket:
        """The pair's next match: the lowest number that a void has freed, else a new one."""
        ticket = Ticket(pair, self._take_number(pair))
        self._position += 1
        self._queue(
            "INSERT OR IGNORE INTO pending (pair, number, position) VALUES (?, ?, ?)",
            *(ticket.pair.id, ticket.number, self._position),
        )
        return ticket

    def scored(self, ticket: Ticket, seed: int, outcome: Outcome) -> None:
        result = outcome.value
        starved = self._timed and result["cpu"] < STARVED_BELOW * result["wall"] - 0.02
        # Only a match that is still pending can be recorded, so none is recorded twice.
        self._queue(
            "INSERT INTO matches (pair, number, source, seed, reward, cost, forfeit, wall, cpu, "
            "starved, finished, details) SELECT pair, number, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? "
            "FROM pending WHERE pair = ? AND number = ?",
            *(self._source(outcome), seed, result["reward"], result["cost"], result["forfeit"]),
            *(result["wall"], result["cpu"], starved, time.time(), result["details"]),
            *(ticket.pair.id, ticket.number),
        )
        self._queue(
            "DELETE FROM pending WHERE pair = ? AND number = ?", ticket.pair.id, ticket.number
        )

    def failed(self, game: str, agent: str | None, number: int | None, outcome: Outcome) -> None:
        self._queue(
            "INSERT INTO failures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            *(game, agent, number, outcome.status, outcome.host, time.time(), outcome.value),
        )

    def skipped(self, ticket: Ticket) -> None:
        self._queue(
            "UPDATE pending SET skipped = 1 WHERE pair = ? AND number = ?",
            *(ticket.pair.id, ticket.number),
        )

    def cut_short(self, ticket: Ticket, seconds: float) -> None:
        self._queue(
            "UPDATE pending SET cut_after = max(cut_after, ?) WHERE pair = ? AND number = ?",
            *(seconds, ticket.pair.id, ticket.number),
        )

    def health_changed(self, pair: Pair) -> None:
        self._queue(
            "UPDATE pairs SET streak = ?, set_aside = ? WHERE id = ?",
            *(pair.streak, pair.set_aside, pair.id),
        )

    def surveyed(self, pair: Pair, playable: bool) -> None:
        self._queue("UPDATE pairs SET playable = ? WHERE id = ?", playable, pair.id)

    def forgive(self, pair_ids: Iterable[int]) -> None:
        """Give pairs a clean slate, and their skipped matches another turn."""
        for pair in pair_ids:
            self._queue("UPDATE pairs SET streak = 0, set_aside = 0 WHERE id = ?", pair)
            self._queue("UPDATE pending SET skipped = 0 WHERE pair = ?", pair)

    def _take_number(self, pair: Pair) -> int:
        if (free := self._vacancies.get(pair.id)) is None:
            pair.next_number += 1
            self._queue("UPDATE pairs SET next_number = ? WHERE id = ?", pair.next_number, pair.id)
            return pair.next_number - 1
        if not free:  # Read only now, since a void may have freed millions.
            query = "SELECT number FROM vacancies WHERE pair = ? ORDER BY number DESC"
            free.extend(number for (number,) in self._store.query(query, [pair.id]))
        number = free.pop()
        if not free:
            del self._vacancies[pair.id]
        self._queue("DELETE FROM vacancies WHERE pair = ? AND number = ?", pair.id, number)
        return number

    def _source(self, outcome: Outcome) -> int:
        key = (outcome.host, json.dumps(outcome.versions, sort_keys=True))
        if key not in self._sources:
            self._last_source = self._sources[key] = self._last_source + 1
            self._queue(
                "INSERT OR IGNORE INTO sources (id, host, versions, added) VALUES (?, ?, ?, ?)",
                *(self._last_source, *key, time.time()),
            )
        return self._sources[key]
