"""Notices the exceptions that Java code prints instead of throwing."""

import re
import sys
import threading
from typing import Any

from rcp_adapters.jvm.machine import implement, java

_TRACE = re.compile(r"^(.*)\n\tat (.*)\n", re.MULTILINE)
_CHARACTERS_KEPT = 4_000


class TraceWatch:
    """Replaces `System.err`, passing all of it on to the worker's log as it comes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tail = ""
        self._first: str | None = None
        channel = implement(
            "java.nio.channels.WritableByteChannel",
            write=self._write,
            isOpen=lambda: True,
            close=lambda: None,
        )
        stream = java("java.nio.channels.Channels").newOutputStream(channel)
        java("java.lang.System").setErr(java("java.io.PrintStream")(stream, True, "UTF-8"))

    def take(self) -> str | None:
        """The head of the first stack trace that was printed since the last call, if any."""
        with self._lock:
            first, self._first = self._first, None
            if first:
                self._tail = ""
        return first

    def _write(self, buffer: Any) -> int:
        size = int(buffer.remaining())
        text = str(java("java.nio.charset.StandardCharsets").UTF_8.decode(buffer).toString())
        sys.stderr.write(text)
        with self._lock:
            recent = self._tail + text
            if not self._first and "\tat " in recent and (trace := _TRACE.search(recent)):
                self._first = f"{trace[1]}\n  at {trace[2]}"
            self._tail = recent[-_CHARACTERS_KEPT:]
        return size
