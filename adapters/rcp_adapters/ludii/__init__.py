"""Ludii's board games, played through the user's own jar."""

from rcp_adapters.ludii.adapter import Ludii
from rcp_runner import Adapter, hookimpl


@hookimpl
def register_adapters() -> list[type[Adapter]]:
    return [Ludii]
