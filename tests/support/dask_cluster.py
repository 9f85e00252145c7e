"""A real Dask scheduler and workers, as processes on loopback."""

import json
import sys
from contextlib import ExitStack

from tests.support.runs import Background, wait_until

_LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


class DaskCluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def __enter__(self):
        super().__enter__()
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return self

    def add_worker(self, name, threads=1, env=None):
        options = ("--name", name, "--nthreads", threads, "--local-directory", self.folder)
        return self._start("worker", self.address, "--no-nanny", *options, env=env)

    def _start(self, role, *arguments, env=None):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *_LOOPBACK]
        return self.enter_context(Background(self.folder, *arguments, command=command, env=env))
