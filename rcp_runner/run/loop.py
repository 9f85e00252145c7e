"""The run loop: the allocator asks, a worker plays, the store commits, the allocator is told."""

import itertools
import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rcp_runner.config.keys import Config
from rcp_runner.contracts.adapter import Match
from rcp_runner.contracts.allocator import Allocator
from rcp_runner.contracts.executor import Executor, Job, Outcome
from rcp_runner.run.assessor import Assessor
from rcp_runner.run.clock import Clock
from rcp_runner.run.journal import Journal
from rcp_runner.run.outage import Outage
from rcp_runner.run.pair import Pair, Ticket
from rcp_runner.run.schedule import Schedule
from rcp_runner.run.signals import StopRequests
from rcp_runner.run.survey import Survey
from rcp_runner.store.writer import Store
from rcp_runner.support.durations import format_duration
from rcp_runner.support.errors import RcpError, SetupError

log = logging.getLogger(__name__)

Ending = Literal["budget", "rule", "time", "signal"]

_POLL_SECONDS = 0.1
_FAILURES_SHOWN = 5


@dataclass(frozen=True)
class Progress:
    matches: int
    budget: int | None
    played: int
    """In this invocation, as are the failures."""
    failures: int
    in_flight: int
    games_to_examine: int
    time_left: float
    """Until --time runs out."""
    regret: dict[str, float]
    """Estimated, by game."""


class Loop:
    """Runs a prepared campaign until something ends it.

    A few tickets are always issued and committed ahead. A worker that comes free starts on one at
    once, and so never waits for the disk or for the allocator.
    """

    def __init__(
        self,
        store: Store,
        journal: Journal,
        config: Config,
        allocator: Allocator,
        assessor: Assessor,
        stop: StopRequests,
        deadline: float | None,
    ) -> None:
        self._store, self._journal, self._config = store, journal, config
        self._allocator, self._assessor, self._stop = allocator, assessor, stop
        self._budget = math.inf if config.matches is None else config.matches
        self._job_ids = itertools.count(1)
        self._playing: dict[int, tuple[Ticket, float]] = {}
        self._surveying: dict[int, tuple[str, float]] = {}
        self._outage = Outage()
        self._played = self._failures = 0
        self._told_of_stop = False

        rows = store.pairs()
        self.matches = sum(row.matches for row in rows)
        self._tallies = {row.id: row.tally for row in rows if row.matches}
        in_play = {row.id: Pair.of(row) for row in rows if row.in_play}
        self._clock = Clock(deadline, in_play.values())
        self._schedule = Schedule(allocator, journal, self._clock)
        self._survey = Survey((Pair.of(row) for row in rows if row.unsurveyed), journal)
        by_game: dict[str, list[Pair]] = {}
        for pair in in_play.values():
            by_game.setdefault(pair.game, []).append(pair)
        for game, pairs in by_game.items():
            self._admit(game, pairs)
        pending = "SELECT pair, number, cut_after FROM pending WHERE NOT skipped ORDER BY position"
        self._schedule.resume(
            Ticket(in_play[pair], number, cut_after)
            for pair, number, cut_after in store.query(pending)
            if pair in in_play
        )

    def run(self, executor: Executor, show: Callable[[Progress], None]) -> Ending:
        while not (ending := self._ending()) or self._worth_waiting(ending):
            outcomes = executor.poll(min(_POLL_SECONDS, max(self._clock.left(), 0)))
            if not ending and not self._stop.signal and self._may_start_before(outcomes):
                self._start_jobs(executor)
            for outcome in outcomes:
                self._take(outcome)
            if not self._ending():
                self._extend_line(executor.idle())
            self._store.commit()
            if not self._ending():
                self._check_outage()
                self._start_jobs(executor)
            # A stop on the estimate must rest on all the results, the last ones in too.
            confirm = self._assessor.target_met and not self._playing
            self._assessor.refresh(self.matches, now=confirm)
            show(self._progress())
        for ticket, started in self._playing.values():
            self._journal.cut_short(ticket, time.monotonic() - started)
        self._store.commit()
        return ending

    def _ending(self) -> Ending | None:
        """Why no more matches should start, if so."""
        if self.matches >= self._budget:
            return "budget"
        if self._stop.signal:
            return "signal"
        complete = self._schedule.is_whole and not self._survey.unsurveyed
        if complete and self._schedule.can_ask and self._rule_is_met():
            return "rule"
        if self._clock.left() <= 0 or (self._schedule.out_of_time and self._is_exhausted()):
            return "time"
        return None

    def _rule_is_met(self) -> bool:
        return self._allocator.finished() or self._assessor.target_met

    def _worth_waiting(self, ending: Ending) -> bool:
        """Dropping the matches in flight would favour short ones, so a stop rule waits too."""
        if not self._playing or self._stop.is_due or self._clock.left() <= 0:
            return False
        if ending == "signal" and not self._told_of_stop:
            self._told_of_stop = True
            grace = f"for up to {format_duration(self._stop.grace)}"
            log.info(
                "Stopping: finishing %d in flight%s",
                len(self._playing),
                ". Ctrl-C again stops now." if self._stop.by_user else f", {grace}.",
            )
        return True

    def _is_exhausted(self) -> bool:
        schedule = self._schedule
        busy = self._playing or self._survey.unsurveyed
        return not (busy or schedule.line or schedule.can_ask or schedule.is_resting)

    def _may_start_before(self, outcomes: list[Outcome]) -> bool:
        """A result cannot alter what is next in line, but a failure or a survey can."""
        return all(o.status == "done" and o.job_id in self._playing for o in outcomes)

    def _start_jobs(self, executor: Executor) -> None:
        for _ in range(executor.idle()):
            job_id = next(self._job_ids)
            if self._has_room() and (ticket := self._schedule.next()):
                self._playing[job_id] = (ticket, time.monotonic())
                seed = ticket.seed(self._config.seed)
                match = Match(ticket.pair.game, ticket.pair.agent, seed, ticket.number)
                executor.submit(Job(job_id, "play", vars(match)))
            elif self._survey_goes_first():
                game = self._survey.waiting.popleft()
                self._surveying[job_id] = (game, time.monotonic())
                agents = [pair.agent for pair in self._survey.unsurveyed[game]]
                executor.submit(Job(job_id, "survey", {"game": game, "agents": agents}))
            else:
                return

    def _has_room(self) -> bool:
        return self.matches + len(self._playing) < self._budget

    def _survey_goes_first(self) -> bool:
        if not self._survey.waiting:
            return False
        return self._survey.credit > 0 or not self._has_untried_pair() or not self._has_room()

    def _has_untried_pair(self) -> bool:
        tallies = self._allocator.tallies
        return bool((tallies.active & (tallies.count + tallies.in_flight == 0)).any())

    def _extend_line(self, idle: int) -> None:
        schedule = self._schedule
        if self._survey_goes_first():
            return
        last_games = self._surveying.values() if not self._survey.waiting else ()
        if any(time.monotonic() - started < 1 for _, started in last_games):
            return  # Waiting a moment for them gives all games an equal start.
        if idle and not schedule.line and not schedule.can_ask:
            schedule.wake()
        workers = idle + len(self._playing) + len(self._surveying)
        room = self._budget - self.matches - len(self._playing)
        schedule.extend(int(min(idle + math.ceil(workers / 8), room)), workers)

    def _take(self, outcome: Outcome) -> None:
        if outcome.job_id in self._surveying:
            game, started = self._surveying.pop(outcome.job_id)
            self._survey.credit -= time.monotonic() - started
            if pairs := self._survey.finish(game, outcome):
                self._admit(game, pairs)
            elif outcome.status not in ("done", "lost"):
                self._outage.cause = outcome.value
        elif outcome.job_id in self._playing:  # Otherwise it is late, or a repeat.
            ticket, started = self._playing.pop(outcome.job_id)
            self._survey.credit += time.monotonic() - started
            if outcome.status == "done":
                self._score(ticket, outcome)
            elif outcome.status == "lost" or self._stop.signal:
                # The signal that stops us may have reached the engine too. That is not its fault.
                self._schedule.line.appendleft(ticket)
            else:
                self._fail(ticket, outcome)

    def _admit(self, game: str, pairs: list[Pair]) -> None:
        self._schedule.add(game, pairs)
        for pair in pairs:
            if tally := self._tallies.pop(pair.id, None):
                self._allocator.load(game, pair.agent, tally)

    def _score(self, ticket: Ticket, outcome: Outcome) -> None:
        # Result and next ask share one commit. If that fails the run ends, and the allocator with
        # it, so the allocator never acts on a result that the store lacks.
        self._journal.scored(ticket, ticket.seed(self._config.seed), outcome)
        self._schedule.scored(ticket, outcome.value["reward"], outcome.value["cost"])
        self._clock.observe(ticket.pair, outcome.value["wall"])
        self.matches += 1
        self._played += 1
        self._outage.clear()

    def _fail(self, ticket: Ticket, outcome: Outcome) -> None:
        pair = ticket.pair
        self._failures += 1
        if self._failures <= _FAILURES_SHOWN:
            more = " (Further failures are only counted.)" * (self._failures == _FAILURES_SHOWN)
            log.warning("A match of %s failed: %s%s", pair, outcome.value, more)
        self._journal.failed(pair.game, pair.agent, ticket.number, outcome)
        self._outage.add(pair, outcome.value)
        self._schedule.failed(ticket, outcome.value)
        if self._outage.is_suspected():
            self._outage.untestable = not self._schedule.try_proven_pair()

    def _check_outage(self) -> None:
        outage = self._outage
        no_way_on = self._is_exhausted() and not self._schedule.out_of_time
        if no_way_on and not outage.cause and not self._schedule.pairs:
            raise nothing_to_play(self._store)
        if no_way_on or outage.is_confirmed(more_games=bool(self._survey.unsurveyed)):
            self._journal.forgive(pair.id for pair in outage.pairs)
            self._store.commit()
            raise RcpError(f"Every match is failing, so the run has stopped. {outage.cause}")

    def _progress(self) -> Progress:
        return Progress(
            *(self.matches, self._config.matches, self._played, self._failures),
            *(len(self._playing), len(self._survey.unsurveyed), self._clock.left()),
            self._assessor.regret,
        )


def nothing_to_play(store: Store) -> SetupError:
    if store.query("SELECT 1 FROM pairs WHERE selected AND set_aside LIMIT 1"):
        return SetupError("Every pair is set aside. See why with `status`, then add --retry.")
    return SetupError("None of these agents can play any of these games. Choose others.")
