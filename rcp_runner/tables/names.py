"""Names as other people's tables spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

ValueT = TypeVar("ValueT")

# Some punctuation carries meaning: 1.5 is not 15, weight=-1 is not weight=1, and A* is not A.
_SIGNIFICANT = re.compile(r"[^\W_]|[+*]|(?:^|(?<==))-|(?<=\d)([\W_]+)(?=\d)")

_SUMS = {"total", "totals", "sum", "average", "avg", "mean", "overall", "all"}
_STATISTICS = _SUMS | {
    "median", "std", "stdev", "sd", "min", "max", "best", "rank", "count", "matches", "played",
    "win", "wins", "winrate", "draws", "ties", "losses",
}  # fmt: skip
_QUALIFIERS = {"grand", "of", "rate", "score", "reward", "game", "games", "agents", "dev"}
_REMARKS = {"#", "id", "index", "note", "notes", "comment", "comments", "remarks", "unnamed: 0"}


def match_names(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The spelling in `known` of each name that has one.

    A name that is not there exactly is matched across case and punctuation, unless another name
    on either side could be meant.
    """
    given, spellings = dict.fromkeys(names), dict.fromkeys(known)
    by_plain = {_plain(name): name for name in spellings}
    uses = Counter(map(_plain, [*given, *spellings]))
    matched = {}
    for name in given:
        if name in spellings:
            matched[name] = name
        elif (plain := _plain(name)) and plain in by_plain and uses[plain] == 2:
            matched[name] = by_plain[plain]
    return matched


def respell(by_name: Mapping[str, ValueT], known: Iterable[str]) -> dict[str, ValueT]:
    """`by_name` with its keys spelt as in `known`. Those that match nothing stay as they are."""
    spellings = match_names(by_name, known)
    return {spellings.get(name, name): value for name, value in by_name.items()}


def is_sum(name: str) -> bool:
    """Whether a row or column of this name sums up the others, like `Overall`."""
    return _is_made_of(name, _SUMS)


def is_statistic(name: str) -> bool:
    """Like `is_sum`, with whatever else people put in the margins of a matrix, like `Wins`."""
    return _is_made_of(name, _STATISTICS)


def is_remark(name: str) -> bool:
    return name.strip().casefold() in _REMARKS


def _is_made_of(name: str, vocabulary: set[str]) -> bool:
    words = set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    return bool(words & vocabulary) and words <= _STATISTICS | _QUALIFIERS


def _plain(name: str) -> str:
    text = unicodedata.normalize("NFKC", name).casefold()
    return "".join("." if found[1] else found[0] for found in _SIGNIFICANT.finditer(text))
