"""The executor that keeps a pool of workers on this machine."""

import logging
import os
import socket
import time
from dataclasses import dataclass
from typing import Any

from rcp_runner.contracts.executor import Executor, Job, Outcome, WorkerSpec
from rcp_runner.contracts.hooks import hookimpl
from rcp_runner.support.errors import Edited, RcpError, SetupError
from rcp_runner.workers.worker import TICK, Worker, close_all, wait_for_any

log = logging.getLogger(__name__)

_MOST_FAILED_STARTS = 5
_WEIGHING_SECONDS = 1.0


def usable_cores() -> int:
    """The cores that this process may use, after its affinity, its cgroup and Slurm's grant."""
    from joblib import cpu_count

    # A Slurm that does not bind tasks to cores shows the grant nowhere else.
    cores, granted = int(cpu_count()), os.environ.get("SLURM_CPUS_PER_TASK", "").strip()
    return min(cores, int(granted) or cores) if granted.isdecimal() else cores


@dataclass
class _Slot:
    name: str
    worker: Worker | None = None
    failed_starts: int = 0
    next_start: float = 0.0


class LocalExecutor(Executor):
    """Runs workers on this machine, and replaces those that crash, hang or grow."""

    name = "local"

    def __init__(
        self,
        settings: Any,
        spec: WorkerSpec,
        workers: int | None,
        label: str | None = None,
        *,
        warm: bool = True,
    ) -> None:
        super().__init__(settings, spec, workers)
        self._warm = warm
        label = label or socket.gethostname()
        self._slots = [_Slot(f"{label}-{number}") for number in range(workers or usable_cores())]
        self._next_round = self._next_weighing = 0.0
        self._weighings = 0

    def idle(self) -> int:
        return sum(worker.idle for worker in self._living())

    def submit(self, job: Job) -> None:
        next(worker for worker in self._living() if worker.idle).submit(job)

    def poll(self, timeout: float) -> list[Outcome]:
        self._fill_slots()
        due = wait_for_any(self._living(), min(timeout, TICK))
        if time.monotonic() >= self._next_round:
            self._next_round = time.monotonic() + TICK
            self._weigh_one()
            due = self._living()
        outcomes = []
        for worker in due:
            method = worker.job and worker.job.method
            outcome = worker.poll()
            if outcome and method == "start":
                self._started(next(slot for slot in self._slots if slot.worker is worker), outcome)
            elif outcome and worker.error is Edited:
                raise Edited(outcome.value)
            elif outcome and method != "close":
                outcomes.append(outcome)
        return outcomes

    def close(self) -> None:
        close_all(self._living())

    def _living(self) -> list[Worker]:
        return [slot.worker for slot in self._slots if slot.worker and slot.worker.alive]

    def _fill_slots(self) -> None:
        for slot in self._slots:
            if not (slot.worker and slot.worker.alive) and time.monotonic() >= slot.next_start:
                try:
                    slot.worker = Worker(self.spec, slot.name, warm=self._warm)
                except RcpError as error:
                    self._started(slot, Outcome(0, "error", str(error)))

    def _started(self, slot: _Slot, outcome: Outcome) -> None:
        if outcome.status == "done":
            slot.failed_starts = 0
            return
        if outcome.status == "setup":
            raise SetupError(outcome.value)
        slot.failed_starts += 1
        slot.next_start = time.monotonic() + min(0.05 * 2 ** min(slot.failed_starts, 12), 60)
        if all(other.failed_starts >= _MOST_FAILED_STARTS for other in self._slots):
            raise RcpError(f"No worker can start. {outcome.value}")
        if slot.failed_starts in (1, _MOST_FAILED_STARTS):
            log.warning(
                "Worker %s did not start and will be replaced: %s", slot.name, outcome.value
            )

    def _weigh_one(self) -> None:
        """Weighing is slow, so workers take turns."""
        if (living := self._living()) and time.monotonic() >= self._next_weighing:
            self._next_weighing = time.monotonic() + _WEIGHING_SECONDS
            self._weighings += 1
            living[self._weighings % len(living)].weigh_children()


@hookimpl
def register_executors() -> list[type[Executor]]:
    return [LocalExecutor]
