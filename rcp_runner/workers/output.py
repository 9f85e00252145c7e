"""Drains a worker's output into a log of bounded size."""

import contextlib
import os
import threading
from pathlib import Path

MAX_LOG_BYTES = 1_000_000
_TAIL_BYTES = 2_000
_TAIL_LINES = 10


class OutputLog:
    """Give `write_end` to the worker. A full log becomes `NAME.1`, replacing the one before."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._tail = b""
        read_end, self.write_end = os.pipe()
        self._thread = threading.Thread(target=self._drain, args=(read_end,), daemon=True)
        self._thread.start()

    def forget(self) -> None:
        self._tail = b""

    def last_lines(self) -> str:
        """What the worker wrote last. Call it once the worker is dead."""
        self._thread.join(timeout=0.5)
        lines = self._tail.decode(errors="replace").strip().splitlines()
        return "\n".join(lines[-_TAIL_LINES:])

    def _drain(self, read_end: int) -> None:
        while chunk := os.read(read_end, 65_536):
            self._tail = (self._tail + chunk)[-_TAIL_BYTES:]
            if self._path:
                with contextlib.suppress(OSError):  # A full disk must not block the match.
                    _append(self._path, chunk)
        os.close(read_end)


def _append(path: Path, chunk: bytes) -> None:
    with path.open("ab") as log:
        log.write(chunk)
        full = log.tell() >= MAX_LOG_BYTES
    if full:
        path.replace(path.with_name(path.name + ".1"))
