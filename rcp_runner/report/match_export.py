"""The match log as a table."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rcp_runner.report.export import Export
from rcp_runner.store.reader import CampaignReader
from rcp_runner.store.rows import MatchRow

MOST_DETAIL_COLUMNS = 50
_COLUMNS = ("game", "agent", "reward", "cost", "seed")
_FURTHER_COLUMNS = (
    "number", "forfeit", "wall", "cpu", "finished", "host", "versions", "details", "imported_from",
    "id",
)  # fmt: skip
_SCALARS = (str, int, float, bool)


def matches(folder: Path, *, all_columns: bool, nested: bool) -> Export:
    """Streams the log. Versions and details are dicts if `nested`, or else JSON text."""
    with CampaignReader(folder) as reader:
        counted, is_tournament = reader.has_summed_rows(), reader.is_tournament()
        newest = reader.newest_match()
        detail_keys = _detail_keys(reader, newest) if all_columns else []

    def further(reader: CampaignReader, row: MatchRow) -> tuple[Any, ...]:
        details = reader.decode(row.details) if row.details and (nested or detail_keys) else None
        versions = reader.decode(row.versions) if row.versions and nested else row.versions
        scalars = [details.get(key) if details else None for key in detail_keys]
        return (
            row.number,
            bool(row.forfeit),
            row.wall,
            row.cpu,
            datetime.fromtimestamp(row.finished, UTC).isoformat(timespec="milliseconds"),
            row.host,
            versions,
            details if nested else row.details,
            row.imported_from,
            row.id,
            *(value if isinstance(value, _SCALARS) else None for value in scalars),
        )

    def rows() -> Iterator[tuple[Any, ...]]:
        with CampaignReader(folder) as reader:
            for row in reader.matches(newest):
                cells: tuple[Any, ...] = (row.game, row.agent, row.reward, row.cost, row.seed)
                if counted:
                    cells += (row.count,)
                if is_tournament:
                    cells += (row.opponent, row.seat)
                yield cells + further(reader, row) if all_columns else cells

    columns = _COLUMNS + ("matches",) * counted + ("opponent", "seat") * is_tournament
    further_columns = _FURTHER_COLUMNS + tuple(f"details.{key}" for key in detail_keys)
    return Export(columns + further_columns * all_columns, rows())


def _detail_keys(reader: CampaignReader, newest: int) -> list[str]:
    """The first few keys under which some match has a single value."""
    keys: dict[str, None] = {}
    for stored in reader.distinct_details(newest):
        details = reader.decode(stored)
        if not details.keys() <= keys.keys():
            keys |= {key: None for key, value in details.items() if isinstance(value, _SCALARS)}
        if len(keys) >= MOST_DETAIL_COLUMNS:
            break
    return list(keys)[:MOST_DETAIL_COLUMNS]
