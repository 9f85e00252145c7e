"""Reads side information: the features of games, and the means of an earlier table."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from rcp_runner.stats.side import Feature
from rcp_runner.support.errors import SetupError
from rcp_runner.support.wording import some_of
from rcp_runner.tables import names, numbers
from rcp_runner.tables.header import ROLES, named
from rcp_runner.tables.layout import AgentsInRows
from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.reader import open_table
from rcp_runner.tables.sheet import Sheet, open_text, parse_name
from rcp_runner.tables.text import unescape

log = logging.getLogger(__name__)

MOST_FEATURE_CELLS = 10_000_000
_UNKNOWNS = {"?", "inf", "-inf", "#div/0!", "#value!", "#num!", "#ref!"}
_NO_OPTIONS = TableOptions()


def read_features(path: Path) -> dict[str, dict[str, Feature]]:
    """A row for each game and a column for each feature. Gaps and empty rows are left out.

    A column holds booleans or numbers if all of its cells do, and otherwise categories.
    """
    with open_text(path, _NO_OPTIONS.encoding) as file:
        sheet = Sheet(path, file, _NO_OPTIONS)
        game = _game_column(sheet)
        columns = _feature_columns(sheet, game)
        rows = _rows_by_game(sheet, game, list(columns.values()))
    if not rows or not columns:
        raise SetupError(f"{path} has no features. Give a row to each game, and a column to each.")
    decimal = sheet.decimal_mark(columns.values())
    features: dict[str, dict[str, Feature]] = {name: {} for name in rows}
    mixed = []
    for feature, column in columns.items():
        cells = {row[column] for _, row in rows.values()}
        words = {cell for cell in cells if not _is_gap(cell) and not numbers.is_numeric(cell)}
        parse = cache(_parser(cells, words, decimal))
        if 0 < len(words) <= sum(map(numbers.is_numeric, cells)):
            mixed.append(f"{feature!r} (which has {min(words)[:40]!r})")
        for name, (sheet.line, row) in rows.items():
            if (value := sheet.cell(row, column, parse)) is not None:
                features[name][feature] = value
    if mixed:
        log.warning(
            "%s: numbers and words are mixed, so read as categories: %s.", path, some_of(mixed)
        )
    return {name: known for name, known in features.items() if known}


def _game_column(sheet: Sheet) -> int:
    if usual := named(sheet.header, *ROLES["game"]):
        return usual[0]
    # Numbers in the first column are a data frame's row numbers, or identifiers.
    numbered = all(numbers.is_numeric(row[0]) for row in sheet.sample)
    worded = any(len(row) > 1 and not numbers.is_numeric(row[1]) for row in sheet.sample)
    empty = not any(row[0].strip() for row in sheet.sample)
    return int(len(sheet.header) > 1 and (empty or (numbered and worded)))


def _feature_columns(sheet: Sheet, game: int) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column, title in enumerate(sheet.header):
        if column != game and title.strip() and not names.is_remark(title):
            name = sheet.cell(sheet.header, column, parse_name)
            if columns.setdefault(name, column) != column:
                raise sheet.error(f"two columns are named {name!r}. Rename or remove one.")
    return columns


def _rows_by_game(sheet: Sheet, game: int, columns: list[int]) -> dict[str, tuple[int, list[str]]]:
    """Each game's line and cells."""
    rows: dict[str, tuple[int, list[str]]] = {}
    one_copy = cache(str.strip)
    for cells in sheet:
        if names.is_sum(cells[game]):
            continue
        name, row = sheet.cell(cells, game, parse_name), list(map(one_copy, cells))
        line, first = rows.setdefault(name, (sheet.line, row))
        if first is not row and any(first[column] != row[column] for column in columns):
            raise sheet.error(
                f"{name!r} has other features on line {line}. Give each game one row. "
                "A table of results goes to --learn-from."
            )
        if len(rows) * len(row) > MOST_FEATURE_CELLS:
            raise sheet.error(f"the table is over the limit of {MOST_FEATURE_CELLS:,} cells.")
    return rows


def _is_gap(cell: str) -> bool:
    return numbers.is_blank(cell) or cell.casefold() in _UNKNOWNS


def _parser(
    cells: set[str], words: set[str], decimal: str | None
) -> Callable[[str], Feature | None]:
    if not words:
        return partial(_number, decimal=decimal)
    if all(numbers.truth(cell) is not None or _is_gap(cell) for cell in cells):
        return numbers.truth
    return _category


def _number(cell: str, decimal: str | None) -> float | None:
    if _is_gap(cell):
        return None
    if cell.endswith("%"):
        return numbers.plain(cell[:-1]) / 100
    # Only their order matters to the model, so there is no need to ask about 1.500.
    return numbers.amount(cell, decimal or ("," if "," in cell else "."))


def _category(cell: str) -> str | None:
    return None if _is_gap(cell) and cell.casefold() != "none" else unescape(cell)


def read_means(path: Path) -> dict[str, dict[str, float]]:
    """Each game's and agent's mean in a table of any shape, scaled to lie between 0 and 1.

    Means that are listed twice are averaged, and a head-to-head match counts for both sides.
    """
    try:
        try:
            return _read_means(path, _NO_OPTIONS)
        except AgentsInRows:
            return _read_means(path, replace(_NO_OPTIONS, transpose=True))
    except SetupError as error:
        if " --" not in str(error):
            raise
        raise SetupError(
            f"{error} To use such options, import the table into a campaign of its own, and "
            "learn from that."
        ) from None


def _read_means(path: Path, options: TableOptions) -> dict[str, dict[str, float]]:
    # The total and the matches of each pair: as the agent, then as the opponent.
    sums: dict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0, 0, 0])
    least, most = 0.0, 1.0
    with open_table(path, options, as_guide=True) as table:
        for row in table:
            least, most = min(least, row.reward), max(most, row.reward)
            for side, name in ((0, row.agent), (2, row.opponent)):
                if name:
                    sums[row.game, name][side] += row.reward * (row.count or 1)
                    sums[row.game, name][side + 1] += row.count or 1
    if least == 0 and 1 < most <= 100:
        most = 100
    if (least, most) != (0, 1):
        log.info("%s: rewards were taken to run from %g to %g.", path, least, most)
    means: dict[str, dict[str, float]] = {}
    for (game, agent), (total, matches, against, opposed) in sums.items():
        gained = (total - least * matches) + (most * opposed - against)
        mean = gained / (matches + opposed) / (most - least)
        means.setdefault(game, {})[agent] = min(max(mean, 0.0), 1.0)
    return means
