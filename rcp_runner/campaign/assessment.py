"""Each game's recommended agent and estimated regret. Fitting them is slow, so runs store them."""

import time
from dataclasses import asdict, dataclass

from rcp_runner.allocation.base import Allocator
from rcp_runner.allocation.regret import estimate_regret
from rcp_runner.campaign.config import Config
from rcp_runner.campaign.reader import CampaignReader, PairRow
from rcp_runner.campaign.store import Store
from rcp_runner.errors import SetupError
from rcp_runner.registry import Registry

FORGET_ASSESSMENT = "DELETE FROM meta WHERE key = 'assessment'"
"""For changes that make the stored one wrong rather than just old."""

_STALE_AFTER_GROWTH = 1.05
_SHARE_OF_TIME = 0.005
_SHARE_OF_TIME_NEAR_TARGET = 0.2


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
    best, regret = (allocator.best(), estimate_regret(allocator)) if matches else ({}, {})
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


class Assessor:
    """Keeps a running campaign's assessment fresh, on a small share of the coordinator's time."""

    def __init__(self, store: Store, registry: Registry, config: Config) -> None:
        self._store, self._registry, self._config = store, registry, config
        self._next_time = time.monotonic() + (0 if config.until_regret else 1)
        self._matches = 0
        self.regret: dict[str, float] = {}
        self.target_met = False

    def refresh(self, matches: int, *, now: bool = False) -> None:
        due = time.monotonic() >= self._next_time and matches >= self._matches * 1.002
        if not (now or due) or matches == self._matches:
            return
        started, first = time.monotonic(), not self._matches
        assessment = assess(self._store.pairs(), self._config.new_allocator(self._registry))
        self._matches, self.regret = matches, assessment.regret
        regret = mean_regret(self.regret) or 0.0
        self.target_met = regret < (self._config.until_regret or 0)
        self._store.set_meta("assessment", asdict(assessment))
        self._store.queue(
            "INSERT OR REPLACE INTO estimates VALUES (?, ?, ?)", matches, time.time(), regret
        )
        self._store.commit()
        # The first pays for imports, so it is no measure of the next.
        share = 1 if first else self._share_of_time(regret)
        self._next_time = time.monotonic() + (time.monotonic() - started) / share

    def _share_of_time(self, regret: float) -> float:
        """The closer a run is to stopping, the more it wastes by noticing late."""
        closeness = min((self._config.until_regret or 0) / max(regret, 1e-9), 1)
        return max(_SHARE_OF_TIME, _SHARE_OF_TIME_NEAR_TARGET * closeness**0.5)
