"""Watches what a worker holds, from outside it."""

import contextlib
import os
import time

import psutil

from rcp_runner.workers.worker import Worker


def usage(worker: Worker) -> dict[str, int]:
    try:
        files = psutil.Process(worker.group.process.pid).num_fds()
    except psutil.Error:
        files = 0
    return {"child processes": len(children(worker)), "open files": files}


def children(worker: Worker) -> set[psutil.Process]:
    """The worker's descendants, with those in its group whose parents have gone."""
    found = set(worker.group.descendants())
    own = worker.group.process.pid
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            # The group's leader is the supervisor's guard, not the adapter's child.
            if os.getpgid(pid) == os.getpgid(own) and pid not in (own, os.getpgid(own)):
                found.add(psutil.Process(pid))
    return found


def kill_survivors(processes: set[psutil.Process], seconds: float) -> list[str]:
    """Give `processes` time to end. Kill those that do not, and return their command lines."""
    _await_end(processes, seconds)
    commands = []
    for process in filter(_running, processes):
        with contextlib.suppress(psutil.Error):
            commands.append(" ".join(process.cmdline())[:80])
            process.kill()
    _await_end(processes, seconds)
    return commands


def _await_end(processes: set[psutil.Process], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while any(map(_running, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)


def _running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
