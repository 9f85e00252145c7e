"""Writes CSV in which names stay text, and reads such names back unchanged."""

import csv
import re
from collections.abc import Iterable
from typing import IO

# Spreadsheets run what starts with these signs, and the reader trims spaces. Looking past
# apostrophes tells a guarded name from one that only looks guarded.
_NEEDS_GUARD = re.compile(r"\A'*[=+\-@\s\uff1d\uff0b\uff0d\uff20]|\s\Z")


def escape(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.search(text) else text


def unescape(cell: str) -> str:
    """The inverse of `escape`. Spaces around a cell that it did not guard are dropped."""
    cell = cell.lstrip()
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.search(cell[1:]) else cell.rstrip()


def write_csv(stream: IO[str], header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Every string is escaped, so pass numbers as numbers. None becomes an empty cell."""
    plain = csv.writer(stream, lineterminator="\n")
    quoted = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)

    def write(row: Iterable[object]) -> None:
        cells = [escape(cell) if isinstance(cell, str) else cell for cell in row]
        # Python 3.11 leaves a lone carriage return unquoted, and it would end the row.
        broken = any(isinstance(cell, str) and "\r" in cell for cell in cells)
        (quoted if broken else plain).writerow(cells)

    write(header)
    for row in rows:
        write(row)
