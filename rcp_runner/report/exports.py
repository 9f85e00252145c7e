"""A campaign's results as flat tables: the same for `export` and for Python."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from rcp_runner.analysis.standings import Standing
from rcp_runner.store.reader import CampaignReader, MatchRow

_MATCH_COLUMNS = ("game", "agent", "reward", "cost", "seed")
_FURTHER_COLUMNS = (
    "number", "forfeit", "wall", "cpu", "finished", "host", "versions", "details", "imported_from",
)  # fmt: skip
_PAIR_COLUMNS = (
    "game", "agent", "mean", "matches", "cost", "lower", "upper", "forfeits", "set_aside",
)  # fmt: skip
_BEST_COLUMNS = (
    "game", "agent", "mean", "matches", "lower", "upper",
    "runner_up", "runner_up_mean", "verdict", "estimated_regret",
)  # fmt: skip


class Export(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]

    def records(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def write_json(self, stream: TextIO) -> None:
        """One object a line, since `json.dump` would need them all in memory."""
        stream.write("[")
        for number, record in enumerate(self.records()):
            stream.write((",\n" if number else "\n") + json.dumps(record))
        stream.write("\n]\n")


def matches(folder: Path, *, all_columns: bool, nested: bool) -> Export:
    """Streams the log. Versions and details are dicts if `nested`, or else JSON text."""
    decode: Callable[[str], Any] = json.loads if nested else str
    with CampaignReader(folder) as reader:
        counted = _has_summed_rows(reader)

    def further(row: MatchRow) -> tuple[Any, ...]:
        finished = datetime.fromtimestamp(row.finished, UTC).isoformat(timespec="milliseconds")
        return (
            *(row.number, bool(row.forfeit), row.wall, row.cpu, finished, row.host),
            *(row.versions and decode(row.versions), row.details and decode(row.details)),
            row.imported_from,
        )

    def rows() -> Iterator[tuple[Any, ...]]:
        with CampaignReader(folder) as reader:
            for row in reader.matches():
                cells: tuple[Any, ...] = (row.game, row.agent, row.reward, row.cost, row.seed)
                if counted:
                    cells += (row.count,)
                yield cells + further(row) if all_columns else cells

    return Export(_MATCH_COLUMNS + ("matches",) * counted + _FURTHER_COLUMNS * all_columns, rows())


def pairs(standings: list[Standing]) -> Export:
    """The pairs that have matches."""
    rows = (
        (p.game, p.agent, p.mean, p.matches, p.mean_cost, p.lower, p.upper, p.forfeits, p.set_aside)
        for standing in standings
        for p in standing.agents
        if p.matches
    )
    return Export(_PAIR_COLUMNS, rows)


def matrix(standings: list[Standing]) -> Export:
    """Mean rewards, with a row for each game and a column for each agent."""
    agents = agent_names(standings)
    corner = "game"
    while corner in agents:
        corner += "_"
    means = ((s.game, {pair.agent: pair.mean for pair in s.agents}) for s in standings)
    return Export([corner, *agents], ((game, *map(of.get, agents)) for game, of in means))


def best(standings: list[Standing]) -> Export:
    """The games that have a recommended agent."""
    rows = (
        (
            *(s.game, s.best.agent, s.best.mean, s.best.matches, s.best.lower, s.best.upper),
            *(s.runner_up and s.runner_up.agent, s.runner_up and s.runner_up.mean),
            *(s.verdict, s.regret),
        )
        for s in standings
        if s.best
    )
    return Export(_BEST_COLUMNS, rows)


SUMMARIES = {"pairs": pairs, "matrix": matrix, "best": best}


def agent_names(standings: list[Standing]) -> list[str]:
    names = {pair.agent for standing in standings for pair in standing.agents}
    return sorted(names, key=lambda name: (name.casefold(), name))


def _has_summed_rows(reader: CampaignReader) -> bool:
    if not any(source.file and source.matches for source in reader.sources()):
        return False
    return bool(reader.query("SELECT 1 FROM matches WHERE count > 1 AND void IS NULL LIMIT 1"))
