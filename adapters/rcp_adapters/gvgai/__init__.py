"""GVGAI's arcade games, played through the user's own compiled checkout."""

from rcp_adapters.gvgai.adapter import Gvgai
from rcp_runner import Adapter, hookimpl


@hookimpl
def register_adapters() -> list[type[Adapter]]:
    return [Gvgai]
