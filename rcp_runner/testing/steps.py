"""How one step of the checks can end."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rcp_runner.support.errors import RcpError, SetupError


class Skipped(Exception):
    """The step cannot be judged, for the reason given."""


class Doubtful(Exception):
    """The contract is kept, but in a way that is often a mistake."""


@dataclass(frozen=True)
class Step:
    name: str
    status: Literal["ok", "warn", "skip", "FAIL"]
    message: str
    is_setup_error: bool = False

    def __str__(self) -> str:
        head = f"{self.status:<5} {self.name:<15} "
        return head + self.message.replace("\n", "\n" + " " * len(head))


def run_step(name: str, check: Callable[[], str]) -> Step:
    """`check` returns what it found, or raises `RcpError` to fail."""
    try:
        return Step(name, "ok", check())
    except Skipped as reason:
        return Step(name, "skip", str(reason))
    except Doubtful as doubt:
        return Step(name, "warn", str(doubt))
    except RcpError as error:
        return Step(name, "FAIL", str(error), isinstance(error, SetupError))
