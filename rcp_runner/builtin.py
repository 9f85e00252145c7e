"""Registers the core's own allocators and executor, through the same hooks as any plugin."""

from rcp_runner.allocation.base import Allocator
from rcp_runner.allocation.confident import Confident
from rcp_runner.allocation.rcp import Rcp
from rcp_runner.hookspecs import hookimpl
from rcp_runner.workers.executor import Executor
from rcp_runner.workers.local import LocalExecutor


@hookimpl
def register_allocators() -> list[type[Allocator]]:
    return [Rcp, Confident]


@hookimpl
def register_executors() -> list[type[Executor]]:
    return [LocalExecutor]
