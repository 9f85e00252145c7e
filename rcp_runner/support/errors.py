"""Errors that are shown to users as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

from rcp_runner.support.wording import some_of


class RcpError(Exception):
    """Something failed for a known reason, which the message gives."""


class SetupError(RcpError, ValueError):
    """The user's input or set-up is wrong. The message names the thing and the remedy."""


class BadReward(RcpError):
    """A match gave a reward that is not a number within its range."""


class Edited(SetupError):
    """What results depend on changed while a worker was using it."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> SetupError:
    """The error for a misspelt name, suggesting the nearest of `known`."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=3)
    if nearest:
        hint = f"Did you mean {' or '.join(repr(by_folded[match]) for match in nearest)}?"
    elif by_folded:
        hint = f"Choose from: {some_of(sorted(by_folded.values()), most=20)}."
    else:
        hint = "There are none to choose from."
    return SetupError(f"Unknown {kind} {name!r}. {hint}")
