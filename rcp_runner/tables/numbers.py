"""Numbers as spreadsheets spell them. A cell that is not one raises ValueError with the remedy."""

import math
import re
from collections.abc import Iterable

_BLANKS = {"", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none"}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_NUMERIC = re.compile(r"[-+\u2212]?[.,]?\d[\d.,'\u2019\s]*(e[-+]?\d+)?\s*%?", re.IGNORECASE)
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,'\u2019\s])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_FRACTION = re.compile(r"\d*([.,])\d+\s*%?")
_MOST_MATCHES = 10**9


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


def truth(cell: str) -> bool | None:
    return _TRUTHS.get(cell.strip().casefold())


def is_numeric(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell.strip()))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that can be read in only one way."""
    for cell in map(str.strip, cells):
        if (found := _FRACTION.fullmatch(cell)) and not _EITHER_WAY.fullmatch(cell):
            return found[1]
    return None


def parse_cost(cell: str, decimal: str | None, unit: float = 1) -> float | None:
    if is_blank(cell):
        return None
    if (value := amount(cell, decimal)) < 0:
        raise ValueError("is negative. Give a cost of 0 or more, or leave the cell empty.")
    return value * unit if unit >= 1 else value / round(1 / unit)


def parse_seat(cell: str) -> int | None:
    if is_blank(cell):
        return None
    if (seat := plain(cell)) not in (0, 1):
        raise ValueError("is not a seat: give 0 for the first player and 1 for the second.")
    return int(seat)


def parse_count(cell: str, decimal: str | None) -> int | None:
    if is_blank(cell):
        return None
    value = amount(cell, decimal)
    if not (value.is_integer() and 0 <= value <= _MOST_MATCHES):
        raise ValueError(f"is not a number of matches: give a whole number to {_MOST_MATCHES:,}.")
    return int(value)


def parse_seed(cell: str) -> int | None:
    """Seeds are only kept for the record, so one that is no 64-bit integer is dropped."""
    text = cell.strip().removesuffix(".0")
    if len(text) <= 20 and text.removeprefix("-").isdecimal() and abs(seed := int(text)) < 2**63:
        return seed
    return None


def amount(cell: str, decimal: str | None) -> float:
    """A number that may be large enough to have its thousands marked."""
    text = cell.strip()
    if text.startswith(("-", "\u2212")) and _GROUPED.fullmatch(text[1:]):
        return -amount(text[1:], decimal)
    grouped = _GROUPED.fullmatch(text)
    if not grouped:
        return plain(text)
    if _EITHER_WAY.fullmatch(text):
        if decimal is None:
            raise ValueError("may be a fraction or thousands. Pass --decimal . or --decimal ,")
        if decimal in text:
            return plain(text)
    return plain(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")


def plain(text: str) -> float:
    try:
        value = float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or "_" in text:  # Python alone reads 1_0 as ten.
        raise ValueError("is not a number. Correct it or remove the row.")
    return value
