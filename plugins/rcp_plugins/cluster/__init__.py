"""Runs workers on many nodes, through Dask."""

from rcp_plugins.cluster.executor import DaskExecutor
from rcp_runner import Executor, hookimpl


@hookimpl
def register_executors() -> list[type[Executor]]:
    return [DaskExecutor]
