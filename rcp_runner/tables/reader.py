"""Streams the results in a CSV file of any of the three shapes."""

import csv
import logging
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO, TypeVar

from rcp_runner.support.errors import SetupError
from rcp_runner.tables import numbers
from rcp_runner.tables.layout import Shape, find_layout
from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.text import unescape

log = logging.getLogger(__name__)

MOST_BYTES = 4_000_000_000
MOST_PAIRS = 2_000_000
LONGEST_LINE = 1_000_000
LONGEST_NAME = 1_000

_SAMPLE_LINES = 300
_SUMMARIES = {"total", "totals", "grand total", "sum", "average", "mean"}
_NOT_AGENTS = _SUMMARIES | {"#", "id", "index", "note", "notes", "comment", "comments", "remarks"}
_SPREADSHEETS = {".xls", ".xlsx", ".xlsm", ".ods", ".numbers"}

ValueT = TypeVar("ValueT")


class Row(NamedTuple):
    line: int
    game: str
    agent: str
    reward: float
    """One match's reward, or else the mean over the row's matches."""
    count: int | None  # type: ignore[assignment]
    """How many matches the row stands for. None for a mean that comes without a count."""
    cost: float | None
    """The cost of one match."""
    seed: int | None


@contextmanager
def open_table(path: Path, options: TableOptions | None = None) -> Iterator["Table"]:
    """Open a table to iterate over, once. Every fault in it is raised as a SetupError."""
    options = options or TableOptions()
    if path.suffix.casefold() in _SPREADSHEETS:
        raise SetupError(f"{path} is a spreadsheet. Save it as CSV UTF-8.")
    try:
        if path.stat().st_size > MOST_BYTES:
            raise SetupError(f"{path} is over the limit of {MOST_BYTES:,} bytes. Split it.")
        file = path.open(encoding=options.encoding, newline="")
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None
    except LookupError:
        raise SetupError(f"--encoding {options.encoding}: try utf-8, cp1252 or utf-16.") from None
    with file:
        yield Table(path, file, options)


class Table:
    """Yields a `Row` for each result. Memory grows with the pairs, not with the rows."""

    def __init__(self, path: Path, file: TextIO, options: TableOptions) -> None:
        self.path = path
        lines = self._lines(file)
        sample = list(islice(lines, _SAMPLE_LINES))
        try:
            self._layout = layout = find_layout(sample, options)
        except SetupError as error:
            raise SetupError(f"{path}: {error}") from None
        self.shape = layout.shape
        self._body = chain(sample[layout.header_end :], lines)
        self._line = layout.header_end
        # Cells repeat, so remembering them saves most of the parsing.
        remember = lru_cache(maxsize=2**14)
        self._name = remember(_parse_name)
        self._reward = remember(
            partial(numbers.parse_reward, percent=options.percent, clip=options.clip)
        )
        self._cost = remember(partial(numbers.parse_cost, decimal=layout.decimal))
        self._count = remember(partial(numbers.parse_count, decimal=layout.decimal))

    def __iter__(self) -> Iterator[Row]:
        first_lines: dict[tuple[str, str], int] = {}
        for row in self._matrix_rows() if self.shape is Shape.MATRIX else self._listed_rows():
            first = first_lines.setdefault((row.game, row.agent), row.line)
            if row.count is None and first != row.line:
                raise self._error(
                    f"{row.agent!r} in {row.game!r} already has a mean on line {first}. Keep one, "
                    "or give each row its number of matches in a table with one row a pair."
                )
            if len(first_lines) > MOST_PAIRS:
                raise self._error(f"the table is over the limit of {MOST_PAIRS:,} pairs.")
            yield row
        if not first_lines:
            raise SetupError(f"{self.path}: there are no results under the header.")
        self._warn_of_lookalikes(game for game, _ in first_lines)
        self._warn_of_lookalikes(agent for _, agent in first_lines)

    def _listed_rows(self) -> Iterator[Row]:
        columns, cell = self._layout.columns, self._cell
        game, agent, value = columns["game"], columns["agent"], columns["value"]
        count, cost, seed = columns.get("count"), columns.get("cost"), columns.get("seed")
        of_means = self.shape is Shape.PAIRS
        for cells in self._records():
            if of_means and numbers.is_blank(cells[value]):
                continue
            if not cells[agent].strip() and self._left_out(cells[game], _SUMMARIES):
                continue
            matches = None if count is None else cell(cells, count, self._count)
            if matches == 0:
                continue
            yield Row(
                self._line,
                cell(cells, game, self._name),
                cell(cells, agent, self._name),
                cell(cells, value, self._reward),
                matches if of_means else matches or 1,
                None if cost is None else cell(cells, cost, self._cost),
                None if seed is None else numbers.parse_seed(cells[seed]),
            )

    def _matrix_rows(self) -> Iterator[Row]:
        header, game = self._layout.header, self._layout.columns["game"]
        agents: dict[str, int] = {}
        # An unnamed column before the games holds a data frame's row numbers.
        unnamed = [column for column in range(game + 1, len(header)) if not header[column].strip()]
        for column, name in enumerate(header):
            if column != game and name.strip() and not self._left_out(name, _NOT_AGENTS):
                agent = self._cell(header, column, self._name)
                if agents.setdefault(agent, column) != column:
                    raise self._error(f"two columns are named {agent!r}. Rename or remove one.")
        for cells in self._records():
            if self._left_out(cells[game], _SUMMARIES):
                continue
            for column in unnamed:
                if numbers.is_numeric(cells[column]):
                    raise self._error(f"column {column + 1} has a result but no agent's name.")
            for agent, column in agents.items():
                if not numbers.is_blank(cells[column]):
                    mean = self._cell(cells, column, self._reward)
                    name = self._cell(cells, game, self._name)
                    yield Row(self._line, name, agent, mean, None, None, None)

    def _records(self) -> Iterator[list[str]]:
        """Each row's cells, as many as the header has. `_line` is where the row starts."""
        layout = self._layout
        width = len(layout.header)
        reader = csv.reader(
            self._body, delimiter=layout.separator, skipinitialspace=True, strict=True
        )
        self._line = layout.header_end + 1
        try:
            for cells in reader:
                if len(cells) > width and "".join(cells[width:]).strip():
                    raise self._error(
                        f"the row has {len(cells)} cells and the header {width}. "
                        f"Put quotes around any cell that holds {layout.separator!r}."
                    )
                # Files that were joined end to end repeat their header.
                if "".join(cells).strip() and cells != layout.header:
                    yield cells if len(cells) >= width else cells + [""] * (width - len(cells))
                self._line = layout.header_end + reader.line_num + 1
        except csv.Error as error:
            raise self._error(f"{error}. Look for a quote that is not closed.") from None

    def _lines(self, file: TextIO) -> Iterator[str]:
        try:
            while line := file.readline(LONGEST_LINE + 1):
                if len(line) > LONGEST_LINE:
                    raise SetupError(
                        f"{self.path}: a line is over the limit of {LONGEST_LINE:,} characters."
                    )
                if "\0" in line:
                    raise UnicodeError
                yield line
        except UnicodeError:
            raise SetupError(
                f"{self.path} is not {file.encoding.removesuffix('-sig')} text. Save it as "
                "CSV UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
            ) from None
        except OSError as error:
            raise SetupError(f"{self.path} cannot be read: {error.strerror}.") from None

    def _cell(self, cells: list[str], column: int, parse: Callable[[str], ValueT]) -> ValueT:
        try:
            return parse(cells[column])
        except ValueError as error:
            name = self._layout.header[column].strip()[:80] or column + 1
            where = f"{self.path}, line {self._line}, column {name!r}"
            message = f"{where}: {cells[column][:80]!r} {error}"
            if self.shape is Shape.MATRIX and not numbers.is_numeric(cells[column]):
                message += (
                    " The table was read as games by agents;"
                    " if a column holds the agents, name it with --agent-column."
                )
            raise SetupError(message) from None

    def _left_out(self, name: str, names: set[str]) -> bool:
        if found := name.strip().casefold() in names:
            log.warning("%s, line %d: %r is not a result; left out.", self.path, self._line, name)
        return found

    def _warn_of_lookalikes(self, names: Iterable[str]) -> None:
        spellings: dict[str, str] = {}
        for name in dict.fromkeys(names):
            plain = "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
            first = spellings.setdefault(plain, name)
            if first != name:
                log.warning("%s: %a and %a count as different names.", self.path, first, name)
                return

    def _error(self, message: str) -> SetupError:
        return SetupError(f"{self.path}, line {self._line}: {message}")


def _parse_name(cell: str) -> str:
    name = unescape(cell)
    if not name:
        raise ValueError("is empty. Fill it in or remove the row.")
    if len(name) > LONGEST_NAME:
        raise ValueError(f"is over the limit of {LONGEST_NAME:,} characters for a name.")
    return name
