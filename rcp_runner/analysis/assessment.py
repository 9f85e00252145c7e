"""Each game's recommended agent and estimated regret. Fitting them is slow, so runs store them."""

from dataclasses import dataclass

from rcp_runner.config.keys import Config
from rcp_runner.contracts.allocator import Allocator
from rcp_runner.contracts.registry import Registry
from rcp_runner.stats.regret import estimate_regret
from rcp_runner.store.reader import CampaignReader, PairRow
from rcp_runner.support.errors import SetupError

_STALE_AFTER_GROWTH = 1.05


@dataclass(frozen=True)
class Assessment:
    matches: int
    pairs: int
    best: dict[str, str]
    by_mean: bool
    """Whether the recommendations are simply the highest means."""
    regret: dict[str, float]


def mean_regret(by_game: dict[str, float]) -> float | None:
    return sum(by_game.values()) / len(by_game) if by_game else None


def assess(rows: list[PairRow], allocator: Allocator) -> Assessment:
    """Judge the campaign's pairs with an `allocator` that knows none of them yet."""
    by_game: dict[str, list[PairRow]] = {}
    for row in rows:
        if row.counts:
            by_game.setdefault(row.game, []).append(row)
    for game, pairs in by_game.items():
        allocator.add(game, [row.agent for row in pairs])
        for row in pairs:
            if row.matches:
                allocator.load(game, row.agent, row.tally)
    kind, matches = type(allocator), allocator.tallies.matches
    by_mean = kind.estimates is Allocator.estimates and kind.best is Allocator.best
    best, regret = (
        (allocator.best(), estimate_regret(allocator.tallies, allocator.best()))
        if matches
        else ({}, {})
    )
    return Assessment(matches, len(allocator.tallies.pairs), best, by_mean, regret)


def current_assessment(reader: CampaignReader, rows: list[PairRow]) -> Assessment:
    """The stored assessment if it is recent, else a new one."""
    if stored := reader.meta("assessment"):
        assessment = Assessment(**stored)
        matches, pairs = sum(row.matches for row in rows), sum(row.counts for row in rows)
        if assessment.pairs == pairs and matches <= assessment.matches * _STALE_AFTER_GROWTH:
            return assessment
    return assess(rows, reading_allocator(reader.config()))


def reading_allocator(config: Config) -> Allocator:
    """The campaign's allocator if it is installed: reading must not run the files it names."""
    registry = Registry()
    try:
        return config.new_allocator(registry)
    except SetupError:
        return registry.make_allocator("rcp", {}, config.seed)
