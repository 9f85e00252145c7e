"""A child process that, with its own children, cannot outlive its parent."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from typing import Any

import psutil

# Leads the group, and kills it when the parent's end of its input closes. A thread in the child
# could not do this: the child may be stopped, or inside native code that holds the GIL.
_GUARD = ("/bin/sh", "-c", "trap '' HUP INT TERM USR1; read _; kill -s KILL 0")


class ProcessGroup:
    """Starts `argv`, without a shell, in a process group of its own. `options` go to `Popen`."""

    def __init__(self, argv: Sequence[str], **options: Any) -> None:
        quiet = subprocess.DEVNULL
        self._guard = subprocess.Popen(
            _GUARD, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
        )
        try:
            self.process: subprocess.Popen[bytes] = subprocess.Popen(
                argv, process_group=self._guard.pid, **options
            )
        except BaseException:
            self._guard.communicate()
            raise

    def descendants(self) -> list[psutil.Process]:
        if self.process.poll() is None:
            with contextlib.suppress(psutil.Error):
                return psutil.Process(self.process.pid).children(recursive=True)
        return []

    def kill(self) -> None:
        """Kill the process and all that it started, and wait for it. May be called again."""
        if self._guard.returncode is not None:
            return
        strays = self.descendants()  # Some may have left the group.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self.process.kill()
        for stray in strays:
            with contextlib.suppress(psutil.Error):
                stray.kill()
        self.process.wait()
        self._guard.communicate()


def describe_exit(code: int) -> str:
    """Words for a `Popen.returncode`."""
    if code >= 0:
        return f"exited with status {code}"
    return f"was killed by signal {-code} ({signal.strsignal(-code)})"
