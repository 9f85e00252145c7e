"""Joins a Dask scheduler, or starts one with batch jobs for its workers."""

import asyncio
from concurrent.futures import CancelledError, Future
from pathlib import Path
from typing import Any

import dask_jobqueue
from distributed import Client, KilledWorker, Security

from rcp_plugins.cluster.settings import DaskSettings
from rcp_runner import SetupError

_CLUSTERS = {"slurm": "SLURMCluster", "pbs": "PBSCluster", "sge": "SGECluster"}
_LOOPBACK = "127.0.0.1:0"
_CONNECT_SECONDS = 10


def join(settings: DaskSettings) -> Any:
    """A client of the running scheduler."""
    files = {key: path for key, path in settings if key.startswith("tls_") and path}
    try:
        return Client(
            settings.scheduler,
            security=Security(require_encryption=True, **files) if files else None,
            timeout=_CONNECT_SECONDS,
            set_as_default=False,
        )
    except (OSError, TypeError, ValueError, RuntimeError) as error:
        raise SetupError(
            f"The Dask scheduler at {settings.scheduler} cannot be joined: {error}. Check the "
            "address and the TLS files, or play on this machine with --executor local."
        ) from None


def start(settings: DaskSettings, logs: Path) -> Any:
    """A client of a new cluster, which is `client.cluster`. Every node must see `logs`."""
    options = dict(settings.options)
    # Dask runs whatever it is sent, and its HTTP pages ask for no password. So traffic needs this
    # run's own TLS keys, and neither the scheduler nor a worker serves pages beyond its own host.
    options["scheduler_options"] = {
        **options.get("scheduler_options", {}),
        "protocol": "tls://",
        "dashboard_address": _LOOPBACK,
    }
    options["worker_extra_args"] = [
        *options.get("worker_extra_args", []),
        *("--dashboard-address", _LOOPBACK),
    ]
    defaults = {"nanny": False, "job_name": "rcp-worker", "log_directory": str(logs / "jobs")}
    cluster = None
    try:
        cluster = getattr(dask_jobqueue, _CLUSTERS[str(settings.cluster)])(
            security=True,
            cores=settings.cores,
            memory=settings.memory,
            processes=1,  # Its threads only supervise; matches run in processes of their own.
            **{"shared_temp_directory": str(logs), **defaults, **options},
        )
        cluster.scale(jobs=settings.jobs)
        cluster.sync(_submitted, cluster)
        return Client(cluster, set_as_default=False)
    except (OSError, TypeError, ValueError, RuntimeError) as error:
        if cluster:
            cluster.close()
        raise SetupError(
            f"No {settings.cluster} job could be submitted: {error}. Check the config's "
            "`executor` section, or play on this machine with --executor local."
        ) from None


def answer_of(task: Any, client: Any) -> Future[str | None]:
    """Fetches a task's result without blocking anyone. None means that its worker has gone."""

    async def fetch() -> str | None:
        try:
            return str(await task)
        except (asyncio.CancelledError, CancelledError, KilledWorker):
            return None

    return asyncio.run_coroutine_threadsafe(fetch(), client.loop.asyncio_loop)


async def _submitted(cluster: Any) -> None:
    """`scale` submits in the background and only logs a refusal. Waiting brings it out."""
    await cluster
