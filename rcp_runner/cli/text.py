"""Plain text for the terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

_GAP = "  "
_NARROWEST_SCREEN = 100
_NARROWEST_FIRST_COLUMN = 24


def printable(text: str) -> str:
    """Spell out control characters, so that a name or an engine's output cannot act as them."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def columns(header: Sequence[str], rows: Iterable[Sequence[object]], right: str = "") -> str:
    """An aligned table, with the columns named in `right` set to the right.

    rich's own tables take over a second for a thousand games, and cut names to fit.
    """
    cells = [list(header), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def pad(cell: str, name: str, width: int) -> str:
        space = " " * (width - cell_len(cell))
        return space + cell if name in right.split() else cell + space

    return "\n".join(_GAP.join(map(pad, row, header, widths)).rstrip() for row in cells)


def fitted_columns(
    header: Sequence[str], rows: Sequence[Sequence[str]], right: str, spare: Sequence[str]
) -> Iterator[str]:
    """Like `columns`, within the screen's width, and with no name cut.

    The `spare` columns go first. After that, a long first cell gets a line to itself.
    """
    width = screen_width()
    widths = {
        cells[0]: max(cell_len(printable(cell)) for cell in cells)
        for cells in zip(header, *rows, strict=True)
    }
    for name in spare:
        if _total(widths) > width:
            widths.pop(name, None)
    room = max(widths[header[0]] - max(_total(widths) - width, 0), _NARROWEST_FIRST_COLUMN)
    kept = [place for place, name in enumerate(header) if name in widths]
    is_long = [cell_len(printable(row[0])) > room for row in rows]
    cells = [
        ["" if long and not place else row[place] for place in kept]
        for row, long in zip(rows, is_long, strict=True)
    ]
    heading, *lines = columns([header[place] for place in kept], cells, right).split("\n")
    yield heading
    for row, long, line in zip(rows, is_long, lines, strict=True):
        yield f"{printable(row[0])}\n{line}" if long else line


def wrapped(text: str) -> str:
    """Broken only at spaces, so that names stay whole."""
    return textwrap.fill(
        text, screen_width(), subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def screen_width() -> int:
    return max(shutil.get_terminal_size((0, 0)).columns, _NARROWEST_SCREEN)


def _total(widths: dict[str, int]) -> int:
    return sum(widths.values()) + len(_GAP) * (len(widths) - 1)
