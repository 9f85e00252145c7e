"""OpenSpiel, the default framework: installed with the package, and needing no Java."""

from rcp_adapters.openspiel.adapter import OpenSpiel
from rcp_runner import Adapter, hookimpl


@hookimpl
def register_adapters() -> list[type[Adapter]]:
    return [OpenSpiel]
