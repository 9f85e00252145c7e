"""Starts a Dask scheduler, and keeps a number of batch jobs going for its workers."""

import logging
import time
from pathlib import Path
from typing import Any

import dask_jobqueue
from distributed import Client, Status

from rcp_plugins.cluster.settings import DaskSettings
from rcp_runner import SetupError

log = logging.getLogger(__name__)

RESUBMIT_SECONDS = 60.0

_CLUSTERS = {"slurm": "SLURMCluster", "pbs": "PBSCluster", "sge": "SGECluster"}
_LOOPBACK = "127.0.0.1:0"
_LEAVE_SECONDS = 5.0


class _NotingRefusal:
    """Mixed into a job class. Dask submits in the background, and would only log a traceback."""

    refusal: str | None = None
    refused_at = 0.0

    async def start(self) -> None:
        try:
            await super().start()  # type: ignore[misc]
        except (OSError, RuntimeError, ValueError) as error:
            self.refusal, self.refused_at = " ".join(str(error).split()), time.monotonic()
            self.status = Status.running


def start(settings: DaskSettings, logs: Path) -> Any:
    """A client of a new cluster, which is `client.cluster`. Every node must see `logs`."""
    kind = getattr(dask_jobqueue, _CLUSTERS[str(settings.cluster)])
    try:
        cluster = kind(
            job_cls=type("Job", (_NotingRefusal, kind.job_cls), {}),
            security=True,
            cores=settings.cores,
            memory=settings.memory,
            processes=1,  # Its threads only supervise; matches run in processes of their own.
            **_options(settings, logs),
        )
    except (OSError, TypeError, ValueError, RuntimeError) as error:
        raise _no_job(settings, error) from None
    cluster.scale(jobs=settings.jobs)
    cluster.sync(_queue_told, cluster)
    refusals = [job.refusal for job in cluster.workers.values()]
    if all(refusals):
        cluster.close()
        raise _no_job(settings, refusals[0])
    return Client(cluster, set_as_default=False)


def top_up(cluster: Any, jobs: int) -> None:
    """Replace the jobs that have ended, and those that the queue refused a while ago."""
    due = time.monotonic() - RESUBMIT_SECONDS
    refused = {
        name: job.refusal
        for name, job in dict(cluster.workers).items()
        if job.refusal and job.refused_at < due
    }
    if refused:
        log.warning("Submitting again after a refusal: %s", next(iter(refused.values())))
        cluster.sync(cluster.scale_down, list(refused))
    cluster.scale(jobs=jobs)


def stop(cluster: Any) -> None:
    """Cancel the jobs, and let their workers leave before the scheduler closes.

    A Dask worker that is told to close just as the queue's signal arrives never exits.
    """
    cluster.scale(0)
    cluster.sync(_queue_told, cluster)
    deadline = time.monotonic() + _LEAVE_SECONDS
    while cluster.scheduler.workers and time.monotonic() < deadline:
        time.sleep(0.05)
    cluster.close()


def _options(settings: DaskSettings, logs: Path) -> dict[str, Any]:
    given = settings.options
    # Dask runs whatever it is sent, and its HTTP pages ask for no password. So traffic needs this
    # run's own TLS keys, and neither the scheduler nor a worker serves pages beyond its own host.
    return {
        "nanny": False,
        "job_name": "rcp-worker",
        "log_directory": str(logs / "jobs"),
        "shared_temp_directory": str(logs),
        **given,
        "scheduler_options": {
            **given.get("scheduler_options", {}),
            "protocol": "tls://",
            "dashboard_address": _LOOPBACK,
        },
        "worker_extra_args": [
            *given.get("worker_extra_args", []),
            *("--dashboard-address", _LOOPBACK),
        ],
    }


async def _queue_told(cluster: Any) -> None:
    await cluster


def _no_job(settings: DaskSettings, cause: object) -> SetupError:
    return SetupError(
        f"No {settings.cluster} job could be submitted: {cause}. Check the config's `executor` "
        "section, or play on this machine with --executor local."
    )
