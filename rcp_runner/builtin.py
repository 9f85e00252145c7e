"""Registers the core's own allocators and executor, through the same hooks as any plugin."""

from rcp_runner.allocation.base import Allocator
from rcp_runner.allocation.rcp import Rcp
from rcp_runner.hookspecs import hookimpl


@hookimpl
def register_allocators() -> list[type[Allocator]]:
    return [Rcp]
