"""Turns a sheet's cells into results, for each shape of table."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

from rcp_runner.support.errors import SetupError
from rcp_runner.tables import names, numbers
from rcp_runner.tables.header import fold
from rcp_runner.tables.layout import OUTCOMES, Layout, Shape
from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.sheet import Sheet, parse_name
from rcp_runner.tables.units import Rewards, says_percent, seconds_per_unit

MOST_DRAWS = 5_000_000

_PERCENT_SUFFIX = re.compile(r"[(\[]%[)\]]\s*$")
# Cells repeat, so remembering them saves most of the parsing.
_remember = lru_cache(maxsize=2**14)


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
    opponent: str | None = None
    seat: int | None = None
    """The agent's, from 0. None without an opponent, or if the table does not say."""


class Rows:
    """What every shape shares: names, rewards, and leaving out rows that sum up others."""

    def __init__(
        self, sheet: Sheet, layout: Layout, options: TableOptions, *, any_scale: bool
    ) -> None:
        self._sheet, self._layout, self._options = sheet, layout, options
        self._any_scale = any_scale
        self._name = _remember(parse_name)
        self.scales: list[Rewards] = []
        self.left_out: dict[str, None] = {}

    def __iter__(self) -> Iterator[Row]:
        raise NotImplementedError

    def _rewards(self, decimal: str | None, *, in_percent: bool) -> Rewards:
        scale = Rewards(self._options, decimal, in_percent=in_percent, any_scale=self._any_scale)
        self.scales.append(scale)
        return scale

    def _leaves_out(self, cell: str, is_no_result: Callable[[str], bool]) -> bool:
        if found := is_no_result(cell) and cell.strip() not in self._options.keep:
            self.left_out[cell.strip()] = None
        return found


class MatrixRows(Rows):
    """A mean in each cell, with games down the side and agents along the top, or the reverse."""

    def __iter__(self) -> Iterator[Row]:
        sheet, transposed = self._sheet, self._layout.shape is Shape.TRANSPOSED
        (corner,) = self._layout.columns.values()
        hint = (
            f"The table was read as {self._layout.shape}; if a column holds the agents, name it "
            "with --agent-column, and leave out others with --ignore-column."
        )
        columns = self._columns(corner)
        # An unnamed column before the corner holds a data frame's row numbers.
        unnamed = [
            column
            for column in range(corner + 1, len(sheet.header))
            if not sheet.header[column].strip() and column not in self._layout.ignored
        ]
        for cells in sheet:
            if self._leaves_out(cells[corner], names.is_statistic):
                continue
            for column in unnamed:
                if numbers.is_numeric(cells[column]):
                    kind = "game" if transposed else "agent"
                    raise sheet.error(f"column {column + 1} has a result but no {kind}'s name.")
            for above, (column, reward) in columns.items():
                if not numbers.is_blank(cells[column]):
                    mean = sheet.cell(cells, column, reward, hint)
                    beside = sheet.cell(cells, corner, self._name)
                    game, agent = (above, beside) if transposed else (beside, above)
                    yield Row(sheet.line, game, agent, mean, count=None, cost=None, seed=None)

    def _columns(self, corner: int) -> dict[str, tuple[int, Rewards]]:
        """Each column of results by its name."""
        sheet, header = self._sheet, self._sheet.header
        decimal = sheet.decimal_mark(n for n in range(len(header)) if n != corner)
        usual = self._rewards(decimal, in_percent=says_percent(header[corner]))
        percent = self._rewards(decimal, in_percent=True)
        titles = [_PERCENT_SUFFIX.sub("", title) for title in header]
        columns: dict[str, tuple[int, Rewards]] = {}
        for column, title in enumerate(titles):
            if column == corner or column in self._layout.ignored or not title.strip():
                continue
            if any(self._leaves_out(title, test) for test in (names.is_statistic, names.is_remark)):
                continue
            if (name := sheet.cell(titles, column, self._name)) in columns:
                raise sheet.error(f"two columns are named {name!r}. Rename or remove one.")
            columns[name] = column, usual if title == header[column] else percent
        return columns


class ListedRows(Rows):
    """A game and an agent on each row, with a reward, a mean, or wins, draws and losses."""

    def __init__(
        self, sheet: Sheet, layout: Layout, options: TableOptions, *, any_scale: bool
    ) -> None:
        super().__init__(sheet, layout, options, any_scale=any_scale)
        columns = layout.columns
        titles = {role: sheet.header[column] for role, column in columns.items()}
        numeric = columns.keys() & {"value", "cost", "count", *OUTCOMES}
        decimal = sheet.decimal_mark(sorted(columns[role] for role in numeric))
        unit = seconds_per_unit(titles.get("cost", ""))
        self._cost = _remember(partial(numbers.parse_cost, decimal=decimal, unit=unit))
        self._count = _remember(partial(numbers.parse_count, decimal=decimal))
        self._seat, is_sum = _remember(numbers.parse_seat), _remember(names.is_sum)
        self._sums_up = _remember(lambda cells: any(self._leaves_out(c, is_sum) for c in cells))
        self._reward = self._rewards(decimal, in_percent=says_percent(titles.get("value", "")))
        self._value_counts_wins = fold(titles.get("value", "")) == "wins" and options.clip
        self._draws = 0
        self._count_in_doubt = not options.count_column and fold(titles.get("count", "")) in (
            "n",
            "count",
        )
        self._counts: dict[tuple[str, str, str | None, int | None], int | None] = {}

    def __iter__(self) -> Iterator[Row]:
        sheet, shape, columns = self._sheet, self._layout.shape, self._layout.columns
        game, agent, value = columns.get("game"), columns["agent"], columns.get("value", 0)
        count, cost, seed = columns.get("count"), columns.get("cost"), columns.get("seed")
        opponent, seat = columns.get("opponent"), columns.get("seat")
        names_in = itemgetter(*(columns.get(role, agent) for role in ("game", "agent", "opponent")))
        # These never hold sums, so an agent that is called Mean is an agent.
        may_hold_sums = not self._layout.export and sheet.format in ("", "JSON")
        cell = sheet.cell
        for cells in sheet:
            if may_hold_sums and self._sums_up(names_in(cells)):
                continue
            if shape is Shape.PAIRS and numbers.is_blank(cells[value]):
                continue
            matches = None if count is None else cell(cells, count, self._count)
            if matches == 0 and not self._count_in_doubt and shape is not Shape.OUTCOMES:
                continue
            row = Row(
                line=sheet.line,
                game=str(self._options.game) if game is None else cell(cells, game, self._name),
                agent=cell(cells, agent, self._name),
                reward=0 if shape is Shape.OUTCOMES else cell(cells, value, self._reward),
                count=1 if matches is None and shape is Shape.MATCHES else matches,
                cost=None if cost is None else cell(cells, cost, self._cost),
                seed=None if seed is None else numbers.parse_seed(cells[seed]),
            )
            if opponent is not None and cells[opponent].strip():
                row = row._replace(
                    opponent=cell(cells, opponent, self._name),
                    seat=self._options.seat if seat is None else cell(cells, seat, self._seat),
                )
            if self._value_counts_wins and self._reward.clipped:
                raise sheet.error(
                    f"{cells[value][:80]!r} seems to be a number of wins, which --clip would turn "
                    f"into a certain win. Pass --wins-column {value + 1} instead."
                )
            if shape is Shape.OUTCOMES:
                yield from self._outcomes(row, cells)
                continue
            if self._count_in_doubt:
                self._question_count(row)
            if row.count != 0:
                yield row
        if self._count_in_doubt and _is_numbering(list(self._counts.values())):
            raise self._count_question()

    def _outcomes(self, row: Row, cells: list[str]) -> Iterator[Row]:
        sheet, columns = self._sheet, self._layout.columns
        wins, draws, losses = (
            sheet.cell(cells, columns[role], self._count) if role in columns else None
            for role in OUTCOMES
        )
        if wins is None or (losses is None and row.count is None):
            if wins or draws or losses or row.count:
                raise sheet.error("the wins or losses are missing. Fill them in, with 0 if none.")
            return
        draws = draws or 0
        if losses is None:
            losses = max((row.count or 0) - wins - draws, 0)
        if row.count not in (None, wins + draws + losses):
            raise sheet.error(
                f"wins, draws and losses come to {wins + draws + losses:,}, not {row.count:,}. "
                f"Correct them, name the draws with --draws-column, or pass --ignore-column "
                f"{columns['count'] + 1}."
            )
        self._draws += draws
        if self._draws > MOST_DRAWS:
            raise sheet.error(f"the table is over the limit of {MOST_DRAWS:,} draws. Split it.")
        if wins:
            yield row._replace(reward=1.0, count=wins)
        # One row for several would be a mean, which counts as half wins and half losses.
        yield from repeat(row._replace(reward=0.5, count=1), draws)
        if losses:
            yield row._replace(reward=0.0, count=losses)

    def _question_count(self, row: Row) -> None:
        """A column `n` that varies over a pair's matches is as likely to number as to count."""
        key = row.game, row.agent, row.opponent, row.seat
        repeated = key in self._counts and self._layout.shape is Shape.MATCHES
        if repeated and (self._counts[key], row.count) != (1, 1):
            raise self._count_question()
        self._counts[key] = row.count

    def _count_question(self) -> SetupError:
        name = self._sheet.header[self._layout.columns["count"]].strip()
        return SetupError(
            f"{self._sheet.path}: does the column {name!r} say how many matches each row stands "
            f"for? If so, pass --count-column {name!r}. If not, pass --ignore-column {name!r}."
        )


def _is_numbering(counts: list[int | None]) -> bool:
    return len(counts) > 1 and any(counts == [*range(n, n + len(counts))] for n in (0, 1))
