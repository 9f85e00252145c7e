"""Allocators that learn what matches cost, and how agents' results carry across games."""

from rcp_plugins.learning.pooled import Pooled, PooledCost
from rcp_plugins.learning.rcp_cost import RcpCost
from rcp_runner import Allocator, hookimpl


@hookimpl
def register_allocators() -> list[type[Allocator]]:
    return [RcpCost, Pooled, PooledCost]
