"""Finds a table's header, separator and shape from its first lines."""

import csv
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rcp_runner.support.errors import SetupError, unknown_name
from rcp_runner.tables.numbers import decimal_mark, is_blank, is_numeric
from rcp_runner.tables.options import TableOptions

_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 100

# Where a table has several of a role's names, the first one listed wins.
_NAMES = {
    "game": ("game", "gamename", "games"),
    "agent": ("agent", "agentname", "agents"),
    "reward": ("reward", "rewards"),
    "mean": ("mean", "meanreward", "winrate"),
    "count": ("matches", "count", "n"),
    "cost": ("cost", "meancost", "seconds"),
    "seed": ("seed",),
}


class Shape(StrEnum):
    MATCHES = "one row a match"
    PAIRS = "one row a pair"
    MATRIX = "games by agents"


@dataclass(frozen=True)
class Layout:
    shape: Shape
    separator: str
    decimal: str | None
    header: list[str]
    header_end: int
    """How many lines come before the first row of results."""
    columns: dict[str, int]
    """The position of each role that has one. The reward or the mean is under `value`."""


class _Line(NamedTuple):
    end: int
    separator: str
    cells: list[str]


def find_layout(lines: list[str], options: TableOptions) -> Layout:
    """Raises SetupError with a message that the caller puts the file's name before."""
    if options.reward_column and options.mean_column:
        raise SetupError("give --reward-column or --mean-column, not both.")
    split = sorted(line for separator in _SEPARATORS for line in _split(lines, separator))
    if not split:
        raise SetupError("it is empty.")
    header = _find_header(split, options)
    columns = _find_columns(header.cells, options)
    shape = _find_shape(header.cells, columns, options)
    if shape is Shape.MATRIX:
        numeric = [column for column in range(len(header.cells)) if column != columns["game"]]
    else:
        columns["value"] = columns["reward" if shape is Shape.MATCHES else "mean"]
        numeric = [columns[role] for role in ("value", "cost", "count") if role in columns]
    decimal = options.decimal or decimal_mark(
        line.cells[column]
        for line in split
        if line.end > header.end and line.separator == header.separator
        for column in numeric
        if column < len(line.cells)
    )
    if decimal is None and header.separator == ",":
        decimal = "."
    return Layout(shape, header.separator, decimal, header.cells, header.end, columns)


def _split(lines: list[str], separator: str) -> list[_Line]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    found = []
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                found.append(_Line(reader.line_num, separator, cells))
    except csv.Error as error:
        if not found:
            raise SetupError(f"it is not a CSV file ({error}).") from None
    return found


def _fold(name: str) -> str:
    """A column's name without case, spacing or a unit in brackets."""
    return re.sub(r"\([^()]*\)|[\s_\-.%#\ufeff]", "", name.casefold())


def _positions(cells: list[str], role: str, options: TableOptions) -> list[int]:
    given = getattr(options, f"{role}_column", None)
    if exact := [column for column, cell in enumerate(cells) if cell.strip() == given]:
        return exact
    folded = [_fold(cell) for cell in cells]
    for name in [_fold(given)] if given else _NAMES[role]:
        if name and name in folded:
            return [column for column, cell in enumerate(folded) if cell == name]
    return []


def _find_header(split: list[_Line], options: TableOptions) -> _Line:
    """The first line that names games and agents; else the widest that names games, or any."""
    best, best_rank = None, (False, 0)
    for line in split:
        if line.end > split[0].end + _MOST_LINES_ABOVE_HEADER:
            break
        names_games = bool(_positions(line.cells, "game", options))
        if names_games and _positions(line.cells, "agent", options):
            return line
        after_first = [cell for cell in line.cells[1:] if not is_blank(cell)]
        words = sum(not is_numeric(cell) for cell in after_first)
        rank = (names_games, len(after_first))
        if after_first and (names_games or words > len(after_first) / 2) and rank > best_rank:
            best, best_rank = line, rank
    if best is None:
        raise SetupError(
            "no header was found. Start the table with a line such as game,agent,reward, "
            "separated by commas, semicolons, tabs or bars."
        )
    return best


def _find_columns(header: list[str], options: TableOptions) -> dict[str, int]:
    columns = {}
    for role in _NAMES:
        positions = _positions(header, role, options)
        if len(positions) > 1:
            names = " and ".join(repr(header[column]) for column in positions[:2])
            raise SetupError(f"the columns {names} could both be the {role}. Rename one.")
        if positions:
            columns[role] = positions[0]
        elif given := getattr(options, f"{role}_column", None):
            raise SetupError(f"--{role}-column: {unknown_name('column', given, header)}")
    return columns


def _find_shape(header: list[str], columns: dict[str, int], options: TableOptions) -> Shape:
    listed = ", ".join(repr(name[:40]) for name in header[:12])
    if "agent" not in columns and "reward" not in columns and not options.mean_column:
        first = next(column for column, name in enumerate(header) if name.strip())
        # With a blank corner, the games stand to the left of the first name.
        columns.setdefault("game", max(first - 1, 0))
        return Shape.MATRIX
    for role in ("game", "agent"):
        if role not in columns:
            raise SetupError(f"no {role} column is among {listed}. Name it with --{role}-column.")
    if options.mean_column:
        return Shape.PAIRS
    if "reward" in columns:
        return Shape.MATCHES
    if "mean" in columns:
        return Shape.PAIRS
    raise SetupError(
        f"no reward column is among {listed}. Name it with --reward-column if a row is a match, "
        "or with --mean-column if a row is a pair."
    )
