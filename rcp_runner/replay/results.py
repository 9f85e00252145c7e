"""A comparison's figures as rows of plain values, ready for CSV or JSON."""

import math
from dataclasses import asdict
from typing import Any

from rcp_runner.replay.comparison import Comparison, mean_and_sd
from rcp_runner.stats.tallies import Floats

Rows = list[dict[str, Any]]


def summary(comparison: Comparison) -> Rows:
    """Each allocator's regret and error, averaged over the checkpoints and at the last."""
    return [
        {
            "allocator": spec,
            **_spread("regret", runs.regret.mean(axis=1)),
            **_spread("final_regret", runs.regret[:, -1]),
            **_spread("error", runs.error.mean(axis=1)),
            **_spread("final_error", runs.error[:, -1]),
        }
        for spec, runs in comparison.runs.items()
    ]


def curves(comparison: Comparison) -> Rows:
    unit = "cost" if comparison.protocol.in_cost else "matches"
    return [
        {
            "allocator": spec,
            unit: spent,
            **_spread("regret", runs.regret[:, column]),
            **_spread("error", runs.error[:, column]),
        }
        for spec, runs in comparison.runs.items()
        for column, spent in enumerate(comparison.protocol.checkpoints())
    ]


def games(comparison: Comparison) -> Rows:
    return [
        {"allocator": spec, "game": game, **_spread("matches", runs.game_matches[:, column])}
        for spec, runs in comparison.runs.items()
        for column, game in enumerate(comparison.recording.agents)
    ]


TABLES = {"summary": summary, "curves": curves, "games": games}


def as_json(comparison: Comparison) -> dict[str, Any]:
    tables = {name: table(comparison) for name, table in TABLES.items()}
    return {"protocol": asdict(comparison.protocol), **tables}


def _spread(name: str, values: Floats) -> dict[str, float | None]:
    mean, sd = map(float, mean_and_sd(values))
    return {name: round(mean, 8), f"{name}_sd": None if math.isnan(sd) else round(sd, 8)}
