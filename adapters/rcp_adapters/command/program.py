"""A running program, whose output is read without ever blocking on it or growing without bound."""

import contextlib
import os
import selectors
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence

import psutil

from rcp_runner import ProcessGroup, RcpError, describe_exit

_EXIT_POLL_SECONDS = 0.02
_FAMILY_REFRESH_SECONDS = 1.0
_STDERR_BYTES_KEPT = 2000
_STDERR_LINES_QUOTED = 10


class Program:
    """Its errors are `RcpError`s, with words that follow "The program"."""

    def __init__(self, argv: Sequence[str], max_output_mb: float, env: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        self._group = ProcessGroup(
            argv, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, env={**os.environ, **env}
        )
        self._process = process = self._group.process
        assert process.stdin and process.stdout and process.stderr
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._selector = selectors.PollSelector()
        for stream in (self._stdout, self._stderr):
            self._selector.register(stream, selectors.EVENT_READ)
        self._max_output_mb = max_output_mb
        self._bytes_read = 0
        self._output = bytearray()
        self._has_line = False
        self._stderr_tail = b""
        self._family: list[psutil.Process] = []
        self._family_expires = 0.0

    def last_line(self) -> bytes:
        """Wait for a successful exit, and return the last line that is not blank."""
        self._stdin.close()
        self._read_until(lambda: False)
        if self._process.returncode:
            raise RcpError(describe_exit(self._process.returncode))
        output = self._output.rstrip()
        return bytes(output[max(output.rfind(b"\n"), output.rfind(b"\r")) + 1 :])

    def exchange(self, request: bytes) -> bytes:
        """Send one line, and wait for one that is not blank."""
        self._bytes_read, self._stderr_tail = 0, b""
        with contextlib.suppress(BrokenPipeError):  # How it ended says more.
            self._stdin.write(request + b"\n")
        self._read_until(lambda: self._has_line or self._stdout.closed)
        if not self._has_line:
            self._read_until(lambda: False, seconds=2)
            code = self._process.returncode
            ending = "closed its output" if code is None else describe_exit(code)
            if code != 0 or not self._output:
                raise RcpError(f"{ending} before answering")
        line, _, rest = self._output.partition(b"\n")
        self._output, self._has_line = rest.lstrip(), False
        return bytes(line)

    def expect_silence(self, seconds: float) -> None:
        """Refuse output that nobody asked for: it would pass for the next match's answer."""
        self._read_until(lambda: bool(self._output), seconds)
        if self._output:
            extra = self._output[:200].decode(errors="replace").splitlines()[0]
            raise RcpError(
                f"printed {extra!r} after its answer. It must print exactly one line for each "
                "request, and the rest to stderr"
            )

    def running(self) -> bool:
        return self._process.poll() is None

    def stderr_tail(self) -> str:
        lines = self._stderr_tail.decode(errors="replace").strip().splitlines()
        return "\n".join(lines[-_STDERR_LINES_QUOTED:])

    def cpu_seconds(self) -> float:
        """Used so far by the program and its descendants, while it runs."""
        if not self.running():
            return 0.0
        # Finding descendants scans every process, which can take longer than a match.
        if time.monotonic() > self._family_expires:
            self._family = [psutil.Process(self._process.pid), *self._group.descendants()]
            self._family_expires = time.monotonic() + _FAMILY_REFRESH_SECONDS
        total = 0.0
        for member in self._family:
            with contextlib.suppress(psutil.Error):
                total += sum(member.cpu_times()[:4])
        return total

    def stop(self, grace_seconds: float = 0) -> None:
        """Close its input, let it leave by itself for a while, then kill it and its children."""
        self._stdin.close()
        with contextlib.suppress(RcpError):
            self._read_until(lambda: False, grace_seconds)
        self._group.kill()
        self._stdout.close()
        self._stderr.close()

    def _read_until(self, done: Callable[[], bool], seconds: float | None = None) -> None:
        """Also returns on exit. The end of output is no sign: a child may hold the pipes open."""
        deadline = None if seconds is None else time.monotonic() + seconds
        while not done():
            wait = _EXIT_POLL_SECONDS
            if deadline is not None:
                wait = max(0, min(wait, deadline - time.monotonic()))
            if not self.running():
                self._group.kill()
                while self._read(0):
                    pass
                return
            if self._selector.get_map():
                self._read(wait)
            else:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(wait)
            if not wait:
                return

    def _read(self, seconds: float) -> bool:
        ready = self._selector.select(seconds)
        for key, _ in ready:
            stream = self._stdout if key.fileobj is self._stdout else self._stderr
            chunk = stream.read(65536)
            self._bytes_read += len(chunk)
            if not chunk:
                self._selector.unregister(stream)
                stream.close()
            elif stream is self._stdout:
                chunk = chunk if self._output else chunk.lstrip()
                self._output += chunk
                self._has_line |= b"\n" in chunk
            else:
                self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_BYTES_KEPT:]
                # If the worker is killed at the deadline, its own output is all that is left.
                with open(2, "wb", closefd=False) as log:
                    log.write(chunk)
        if self._bytes_read > self._max_output_mb * 1e6:
            raise RcpError(
                f"printed more than {self._max_output_mb:g} MB in one match. If that is meant, "
                "raise max_output_mb"
            )
        return bool(ready)
