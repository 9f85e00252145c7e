"""When a running campaign is assessed again, and what its stop rule makes of that."""

import logging
import time
from dataclasses import replace

from rcp_runner.analysis import picks
from rcp_runner.analysis.assessment import (
    Assessment,
    assess,
    certified_games,
    mean_regret,
    rule_is_met,
    save_assessment,
)
from rcp_runner.analysis.snapshot import Snapshot
from rcp_runner.contracts.allocator_base import AllocatorBase
from rcp_runner.contracts.registry import Registry
from rcp_runner.replay.forecast import forecast
from rcp_runner.replay.trend import has_stalled, matches_to_target
from rcp_runner.store.journal import Journal
from rcp_runner.store.side import side_digest
from rcp_runner.store.writer import Store

log = logging.getLogger(__name__)

_LEAST_GROWTH = 1.002
_SHARE_OF_TIME = 0.005
# A figure is renewed sooner once matches have grown by this much, and hidden if it cannot be.
_OUTDATED_GROWTH, _SHARE_OF_TIME_IF_OUTDATED = 1.2, 0.05
_HIDDEN_GROWTH = 1.5
_IMPORT_SECONDS = 0.3
_SHARE_OF_TIME_NEAR_TARGET = 0.2
_FORECAST_SECONDS, _FORECAST_SHARE_OF_TIME = 0.3, 0.02


class Assessor:
    """Keeps a running campaign's assessment fresh, on a small share of the coordinator's time."""

    def __init__(
        self, store: Store, journal: Journal, registry: Registry, live: AllocatorBase
    ) -> None:
        self._store, self._journal, self._registry, self._live = store, journal, registry, live
        self._config = store.config()
        self._finished_at, self._seconds = time.monotonic(), 0.0
        self._changes: tuple[int, str] | None = None
        self._matches = 0
        self._regret: dict[str, float] = {}
        self._history: list[tuple[int, float]] = []
        self._forecast_total: int | None = None
        self._next_forecast = time.monotonic() + 1
        self._warned_of_stall = False
        self.certified: tuple[int, int] | None = None
        self.target_met = False
        """Whether the estimated regret is below its target, or only set-aside pairs keep it up."""
        self.falls_short = False
        """Whether there is a stop rule that does not hold of every contender."""
        if self._config.until_regret:
            self.refresh(now=True)

    def recent_regret(self) -> dict[str, float]:
        return self._regret if self._journal.matches <= self._matches * _HIDDEN_GROWTH else {}

    def matches_to_rule(self) -> int | None:
        """None where there is no forecast, or it has been overtaken."""
        left = (self._forecast_total or 0) - self._journal.matches
        return left if left > 0 else None

    def refresh(self, *, now: bool = False) -> None:
        if not (self._journal.matches and (now or self._is_due())):
            return
        if (changes := (self._journal.changes, side_digest(self._store))) == self._changes:
            return
        started, is_first = time.monotonic(), self._changes is None
        self._changes, self._matches = changes, self._journal.matches
        snapshot = Snapshot.of(self._store)
        snapshot.note_missing(self._live)
        allocator = self._new_allocator(snapshot)
        assessment = assess(snapshot, allocator)
        self._apply_rule(snapshot, assessment)
        self._regret = assessment.regret
        if (regret := mean_regret(self._regret)) is not None:
            self._store.note_estimate(snapshot.question, self._matches, regret)
            self._watch_for_stall(regret, len(snapshot.contenders))
        if self._config.plugins:
            chosen = assessment.judgement.chosen
            self._store.set_meta(picks.META_KEY, picks.to_keep(allocator, chosen))
        self._store.commit()
        save_assessment(self._store.folder, snapshot, assessment)
        self._finished_at = time.monotonic()
        self._seconds = self._finished_at - started
        if is_first:  # It pays for imports too, which are most of a small campaign's.
            self._seconds = max(self._seconds - _IMPORT_SECONDS, self._seconds / 20)
        if not now:
            self._forecast(allocator, len(snapshot.contenders))

    def _new_allocator(self, snapshot: Snapshot) -> AllocatorBase:
        return self._config.new_allocator(self._registry, snapshot.side)

    def _apply_rule(self, snapshot: Snapshot, assessment: Assessment) -> None:
        target, is_met = self._config.until_regret, rule_is_met(snapshot, assessment)
        if certified := certified_games(snapshot, assessment):
            self.certified = sum(certified.values()), len(certified)
        self.falls_short = bool(target or certified) and not is_met
        if target and not is_met and any(row.set_aside for row in snapshot.contenders):
            pairs = [
                row._replace(selected=row.selected and not row.set_aside) for row in snapshot.pairs
            ]
            playable = replace(snapshot, pairs=pairs)
            is_met = rule_is_met(playable, assess(playable, self._new_allocator(playable)))
        self.target_met = bool(target) and is_met

    def _is_due(self) -> bool:
        waited = time.monotonic() - self._finished_at
        if self._changes is None:
            return waited >= 1 or bool(self._config.until_regret)
        growth = self._journal.matches / self._matches
        share = _SHARE_OF_TIME_IF_OUTDATED if growth >= _OUTDATED_GROWTH else _SHARE_OF_TIME
        if target := self._config.until_regret:
            # The closer a run is to stopping, the more it wastes by noticing late.
            closeness = min(target / max(mean_regret(self._regret) or 0, 1e-9), 1)
            share = max(share, _SHARE_OF_TIME_NEAR_TARGET * closeness**0.5)
        return growth >= _LEAST_GROWTH and waited * share >= self._seconds

    def _watch_for_stall(self, regret: float, contenders: int) -> None:
        self._history.append((self._matches, regret))
        target, name = self._config.until_regret, self._live.name
        # The regret of `overall` rests on one difference, and wanders too much to show a trend.
        if not target or self.target_met or self._warned_of_stall or self._config.goal == "overall":
            return
        if has_stalled(self._history, contenders):
            self._warned_of_stall = True
            remedy = "a higher target" if name.startswith("pooled") else "--allocator pooled"
            log.warning(
                f"{name} has stalled: more matches no longer lower the estimated regret, which is "
                f"{regret:.2g} against a target of {target:g}. Stop, and resume with {remedy}."
            )

    def _forecast(self, allocator: AllocatorBase, contenders: int) -> None:
        """For the time remaining. A regret's own trend says more than a brief rehearsal does."""
        config, started = self._config, time.monotonic()
        if config.until_regret:
            needed = matches_to_target(self._history, config.until_regret, contenders)
        elif config.until_confident and self.falls_short and started >= self._next_forecast:
            spec = config.allocator_in_use()
            needed = forecast(allocator, spec, self._registry, allowance=_FORECAST_SECONDS).matches
            self._next_forecast = started + (time.monotonic() - started) / _FORECAST_SHARE_OF_TIME
        else:
            return
        self._forecast_total = None if needed is None else self._matches + needed
