"""Any program, in any language, driven through its arguments or its standard streams."""

from rcp_adapters.command.adapter import Command
from rcp_runner import Adapter, hookimpl


@hookimpl
def register_adapters() -> list[type[Adapter]]:
    return [Command]
