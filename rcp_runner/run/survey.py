"""Finds which agents can play each game, sharing the workers with the first matches."""

import logging
from collections import Counter, deque
from collections.abc import Iterable

from rcp_runner.contracts.executor import Outcome
from rcp_runner.run.pair import Pair
from rcp_runner.store.journal import Journal

log = logging.getLogger(__name__)

_HEAD_START_SECONDS = 3.0
_MOST_ATTEMPTS = 3


class Survey:
    """Gets as much worker time as matches do, after a head start that is all most adapters need."""

    def __init__(self, pairs: Iterable[Pair], journal: Journal) -> None:
        self._journal = journal
        self.unsurveyed: dict[str, list[Pair]] = {}
        for pair in pairs:
            self.unsurveyed.setdefault(pair.game, []).append(pair)
        self.waiting = deque(self.unsurveyed)
        self._attempts: Counter[str] = Counter()
        self.credit = _HEAD_START_SECONDS
        """Worker seconds that the survey may use before matches go first again."""

    def finish(self, game: str, outcome: Outcome) -> list[Pair]:
        """Take an outcome, and return the pairs that it shows to be playable."""
        if outcome.status == "done":
            pairs, agents = self.unsurveyed.pop(game), set(outcome.value)
            for pair in pairs:
                self._journal.surveyed(pair, pair.agent in agents)
            return [pair for pair in pairs if pair.agent in agents]
        if outcome.status != "lost":
            self._attempts[game] += 1
            self._journal.survey_failed(game, outcome)
        if self._attempts[game] < _MOST_ATTEMPTS:
            self.waiting.append(game)
            return []
        for pair in self.unsurveyed.pop(game):
            pair.set_aside = True
            self._journal.health_changed(pair)
        log.warning("Set aside %s, which cannot be examined: %s", game, outcome.value)
        return []
