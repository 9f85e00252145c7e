"""The part that runs on a Dask worker. A seat is one warm, supervised engine worker there.

Arguments and results travel as JSON text, since Dask looks inside containers for its own keys.
"""

import json
import socket
import threading
import time
from dataclasses import asdict
from typing import Any

from distributed import get_worker
from distributed.core import Status

from rcp_runner import Job, LocalExecutor, Outcome, WorkerSpec

_POLL_SECONDS = 0.1
_DOUBT_SECONDS = 1.0

_seats: dict[str, "_Seat"] = {}


def hold(lease: str) -> str:
    """Keeps a lease in the Dask worker's memory, for as long as the coordinator wants it."""
    return lease


def run(lease: str, job: str | None) -> str:
    """Run a job at the lease's seat, or with no job just warm it up. Raises if it cannot start."""
    terms, worker = json.loads(lease), get_worker()
    if terms["key"] not in _seats:
        _seats[terms["key"]] = _Seat(terms, worker)
    outcome = _seats[terms["key"]].run(Job(**json.loads(job)) if job else None)
    if outcome and outcome.status != "done":
        # Pre-emption signals the engine too. If that was the cause, we are about to be gone.
        time.sleep(_DOUBT_SECONDS)
        if worker.status not in (Status.running, Status.paused):
            outcome = Outcome(outcome.job_id, "lost")
    return json.dumps(outcome and asdict(outcome))


class _Seat:
    """Lives while its lease does. The scheduler drops a dead coordinator's leases."""

    def __init__(self, terms: dict[str, Any], worker: Any) -> None:
        self._key, self._worker = terms["key"], worker
        label = f"{socket.gethostname()}-seat{terms['number']}"
        self._executor = LocalExecutor(None, WorkerSpec(**terms["spec"]), 1, label)
        self._in_use = threading.Lock()
        threading.Thread(target=self._close_after_lease, daemon=True).start()

    def run(self, job: Job | None) -> Outcome | None:
        with self._in_use:
            self._executor.poll(0)  # Notices an engine worker that died while idle.
            while self._is_leased() and not self._executor.idle():
                self._executor.poll(_POLL_SECONDS)
            if job is None:
                return None
            if self._is_leased():
                self._executor.submit(job)
            while self._is_leased():
                if outcomes := self._executor.poll(_POLL_SECONDS):
                    return outcomes[0]
            return Outcome(job.id, "lost")

    def _is_leased(self) -> bool:
        closing = self._worker.status in (Status.closing, Status.closed)
        return self._key in self._worker.data and not closing

    def _close_after_lease(self) -> None:
        while self._is_leased():
            time.sleep(2 * _POLL_SECONDS)
        with self._in_use:
            self._executor.close()
            del _seats[self._key]
