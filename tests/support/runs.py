"""Starts real campaigns, and looks at what they leave behind without the product's own reader."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil

from rcp_runner import run_campaign

TOY_FILE = Path(__file__).with_name("toy.py")
TOY = ("--plugin", str(TOY_FILE), "--framework", "toy")


def names(flag, *values):
    return [word for value in values for word in (flag, value)]


def sql(folder, query, *values):
    uri = f"{(folder / 'campaign.sqlite').resolve().as_uri()}?mode=rw"
    with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=60)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(query, values)]


def matches(folder):
    return sql(
        folder,
        "SELECT m.*, game, agent FROM matches m JOIN pairs p ON p.id = pair "
        "WHERE void IS NULL ORDER BY m.id",
    )


def count(folder):
    if not (folder / "campaign.sqlite").exists():
        return 0
    return sql(folder, "SELECT count(*) AS n FROM matches")[0]["n"]


def trace(path):
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


class Background:
    """A command running in the background. It and all that it starts carry a mark."""

    def __init__(self, folder, *arguments, prelude="", command=None, env=None):
        self.mark = uuid.uuid4().hex
        self._out, self._err = folder / f"{self.mark}.out", folder / f"{self.mark}.err"
        program = f"{prelude}\nfrom rcp_runner.cli import main\nmain()"
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [*(command or [sys.executable, "-P", "-c", program]), *map(str, arguments)],
                cwd=folder,
                env={**os.environ, **(env or {}), "RCP_TEST_MARK": self.mark},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.process.kill()
        self.process.wait()

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()

    def signal(self, number):
        self.process.send_signal(number)

    def wait(self):
        return self.process.wait(120)

    def family(self):
        """Every living process with the mark, orphans included."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("RCP_TEST_MARK") == self.mark:
                    found.append(process)
        return found

    def workers(self):
        found = []
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                if "rcp_runner.workers.process" in process.cmdline():
                    found.append(process)
        return found


def on_host(host, lease_seconds=60):
    """A prelude that makes the coordinator believe it runs on another machine."""
    return (
        f"import socket; socket.gethostname = lambda: {host!r}\n"
        "from rcp_runner.store import ownership\n"
        f"ownership.LEASE_SECONDS = {lease_seconds}"
    )


def run_cases(folder, **keys):
    """A whole description of a campaign in tests/support/cases.py, run from Python."""
    plugin = Path(__file__).with_name("cases.py")
    return run_campaign(folder, **{"framework": "cases", "plugins": plugin, "workers": 1, **keys})


def run_toy(folder, **keys):
    return run_campaign(folder, **{"framework": "toy", "plugins": TOY_FILE, "workers": 1, **keys})


def last_ending(folder):
    return sql(folder, "SELECT ending FROM runs ORDER BY id")[-1]["ending"]
