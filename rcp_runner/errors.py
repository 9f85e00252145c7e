"""Errors that are shown to users as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_NAMES_LISTED = 12


class RcpError(Exception):
    """Something failed for a known reason, which the message gives."""


class SetupError(RcpError, ValueError):
    """The user's input or set-up is wrong. The message names the thing and the remedy."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> SetupError:
    """The error for a misspelt name, suggesting the nearest of `known`."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=3)
    if nearest:
        hint = f"Did you mean {' or '.join(repr(by_folded[match]) for match in nearest)}?"
    elif by_folded:
        names = sorted(by_folded.values())
        more = len(names) - _MOST_NAMES_LISTED
        hint = f"Choose from: {', '.join(names[:_MOST_NAMES_LISTED])}"
        hint += f" and {more} more." if more > 0 else "."
    else:
        hint = "There are none to choose from."
    return SetupError(f"Unknown {kind} {name!r}. {hint}")
