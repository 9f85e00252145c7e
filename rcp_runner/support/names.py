"""What a name or a pattern stands for."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from rcp_runner.support.errors import unknown_name

_WILDCARDS = frozenset("*?[")


def is_pattern(text: str) -> bool:
    return not _WILDCARDS.isdisjoint(text)


def matching(text: str, names: Collection[str]) -> list[str]:
    """`text` itself if it is one of `names`; otherwise those that it matches as a pattern."""
    if text in names:
        return [text]
    return [name for name in names if fnmatchcase(name, text)] if is_pattern(text) else []


def plain_names(texts: Collection[str], names: Collection[str]) -> list[str]:
    """Those of `texts` that are no patterns. `net[3]` is a name unless it matches another."""
    others = [*names, *(text for text in texts if not is_pattern(text))]
    return [
        text
        for text in texts
        if not is_pattern(text) or not ({"*", "?"} & set(text) or matching(text, others))
    ]


def choose(kind: str, wanted: Iterable[str], names: Collection[str]) -> set[str]:
    """The `names` that `wanted` stands for. Each name or pattern must stand for some."""
    chosen: set[str] = set()
    for text in wanted:
        if not (found := matching(text, names)):
            raise unknown_name(kind, text, names)
        chosen.update(found)
    return chosen
