"""The campaign's one writer: ownership, transactions, and patience with locks and full disks."""

import json
import logging
import os
import socket
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from rcp_runner.store import database, ownership
from rcp_runner.store.reader import CampaignReader
from rcp_runner.support.errors import RcpError, SetupError

log = logging.getLogger(__name__)

T = TypeVar("T")

FULL_DISK_PATIENCE_SECONDS = 15.0
_DISK_ERRORS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
FORGET_ASSESSMENT = "DELETE FROM meta WHERE key = 'assessment'"
"""For changes that make the stored one wrong rather than just old."""
_SET_META = "INSERT OR REPLACE INTO meta VALUES (?, ?)"


class Store(CampaignReader):
    """Owns the campaign in `folder` for the length of a `with` block, making it if `create`.

    `on_wait` is called again and again while the file cannot be written, and may raise.
    """

    def __init__(
        self, folder: Path, *, create: bool = False, on_wait: Callable[[], None] = lambda: None
    ) -> None:
        self._on_wait = on_wait
        self._queued: list[tuple[str, Sequence[Any]]] = []
        if not create and not database.exists(folder):
            raise database.missing(folder)
        try:
            self._lock = ownership.HostLock(folder)
        except OSError as error:
            raise unwritable(folder, error.strerror) from None
        try:
            if not database.exists(folder):
                self._create(folder)
            super().__init__(folder)
        except BaseException:
            self._lock.release()
            raise

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self._lock.release()

    @staticmethod
    def _create(folder: Path) -> None:
        try:
            database.create(folder)
        except (OSError, sqlite3.Error) as error:
            raise unwritable(folder, error) from None

    def _prepare(self) -> None:
        # WAL would be quicker, but it is unsafe on network file systems. The short timeout lets
        # readers in between our attempts: while SQLite waits to write, it shuts new ones out.
        for pragma in ("journal_mode = DELETE", "synchronous = FULL", "busy_timeout = 250"):
            self.query(f"PRAGMA {pragma}")
        self._owner = self.meta("owner")
        ownership.wait_out(self.folder, self._owner)
        self.verify()
        owner = {"host": socket.gethostname(), "pid": os.getpid(), "token": uuid.uuid4().hex}
        self.set_meta("owner", owner)
        self.commit()
        self._owner = owner

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._patiently(lambda: self._connection.execute(sql, parameters).fetchall())

    def queue(self, sql: str, *parameters: Any) -> None:
        """Add a statement to the next commit. It must be harmless to run that commit twice."""
        self._queued.append((sql, parameters))

    def set_meta(self, key: str, value: Any) -> None:
        self.queue(_SET_META, key, json.dumps(value, default=str))

    def commit(self) -> None:
        """Write all that is queued, or none of it."""

        def attempt() -> None:
            self._begin()
            try:
                for sql, parameters in self._queued:
                    self._connection.execute(sql, parameters)
                self._connection.commit()
            finally:
                self._connection.rollback()

        if self._queued:
            self._patiently(attempt)
            self._queued.clear()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """For changes too large to queue. They are undone if the block raises."""
        self._patiently(self._begin)
        try:
            yield self._connection
            self._connection.commit()
        except sqlite3.Error as error:
            raise database.explain(self.folder, error) from None
        finally:
            self._connection.rollback()

    def _begin(self) -> None:
        self._connection.execute("BEGIN EXCLUSIVE")
        if (owner := self.meta("owner")) != self._owner:
            self._connection.rollback()
            raise RcpError(
                f"Process {owner['pid']} on {owner['host']} has taken over the campaign in "
                f"{self.folder}, so this one has stopped without writing more."
            )

    def _patiently(self, attempt: Callable[[], T]) -> T:
        started, warned = time.monotonic(), False
        while True:
            try:
                return attempt()
            except sqlite3.Error as error:
                code, waited = database.error_code(error), time.monotonic() - started
                may_clear = code in _DISK_ERRORS and waited < FULL_DISK_PATIENCE_SECONDS
                if code != sqlite3.SQLITE_BUSY and not may_clear:
                    raise database.explain(self.folder, error) from None
                if waited > 2 and not warned:
                    warned = True
                    log.warning("Waiting to write to the campaign in %s: %s.", self.folder, error)
            self._on_wait()
            time.sleep(0.1)


def unwritable(folder: Path, cause: object) -> SetupError:
    return SetupError(
        f"The campaign folder {folder} cannot be written ({cause}). Choose another with --campaign."
    )
