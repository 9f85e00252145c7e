"""Plain text for the terminal."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len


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

    return "\n".join("  ".join(map(pad, row, header, widths)).rstrip() for row in cells)
