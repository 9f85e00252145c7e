"""When a running campaign is assessed again."""

import time
from dataclasses import asdict

from rcp_runner.analysis.assessment import assess, mean_regret
from rcp_runner.config.keys import Config
from rcp_runner.contracts.registry import Registry
from rcp_runner.store.writer import Store

_SHARE_OF_TIME = 0.005
_SHARE_OF_TIME_NEAR_TARGET = 0.2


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
