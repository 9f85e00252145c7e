"""Joins a Dask scheduler, fetches its answers, and leaves it."""

import asyncio
import logging
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

from distributed import Client, KilledWorker, Security
from distributed.client import ClosedClientError

from rcp_plugins.cluster.settings import DaskSettings
from rcp_runner import SetupError

_CONNECT_SECONDS = 10
_CLIENT_LOG = logging.getLogger("distributed.client")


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


def answer_of(task: Any, client: Any) -> Future[str | None]:
    """Fetches a task's result without blocking anyone. None means that the answer was lost."""

    async def fetch() -> str | None:
        try:
            return str(await task)
        except (asyncio.CancelledError, CancelledError, KilledWorker):
            return None
        except OSError:
            if task.status == "error":  # The task itself raised it.
                raise
            return None

    return asyncio.run_coroutine_threadsafe(fetch(), client.loop.asyncio_loop)


def drop(tasks: list[Any], client: Any) -> None:
    with suppress(ClosedClientError):  # A client that has lost its scheduler holds nothing.
        client.cancel(tasks)


def hide_tracebacks() -> None:
    """Until `leave`. A client that loses its scheduler logs several; the run gives one line."""
    _CLIENT_LOG.addFilter(_has_no_traceback)


def leave(client: Any) -> None:
    with suppress(Exception):  # It may be closing itself too, and the race ends in many ways.
        client.close()
    _CLIENT_LOG.removeFilter(_has_no_traceback)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info
