"""The line of matches between the allocator and the workers, and what follows a failure."""

import logging
from collections import deque
from collections.abc import Iterable

from rcp_runner.contracts.allocator import Allocator
from rcp_runner.run.clock import Clock
from rcp_runner.run.journal import Journal
from rcp_runner.run.pair import Pair, Ticket
from rcp_runner.support.durations import format_duration

log = logging.getLogger(__name__)

SKIP_AFTER = 3
"""Failures after which a pair moves on to its next seed, in case this one is at fault."""
SET_ASIDE_AFTER = 6
_MOST_REFUSALS_A_TURN = 50


class Schedule:
    """Turns the allocator's choices into tickets.

    The allocator counts a ticket as in flight from its issue until it is scored or dropped. A pair
    is retired from the allocator while it is set aside, resting after a failure, or too long for
    the time that is left.
    """

    def __init__(self, allocator: Allocator, journal: Journal, clock: Clock) -> None:
        self._allocator, self._journal, self._clock = allocator, journal, clock
        self.pairs: dict[tuple[str, str], Pair] = {}
        self.line: deque[Ticket] = deque()
        self._active: set[Pair] = set()
        self._resting: dict[Pair, list[Ticket]] = {}
        self.out_of_time: set[Pair] = set()
        self._kept_for_next_time = 0
        self._warned_games: set[str] = set()

    @property
    def can_ask(self) -> bool:
        return bool(self._active)

    @property
    def is_resting(self) -> bool:
        return bool(self._resting)

    @property
    def is_whole(self) -> bool:
        """Whether the allocator sees every pair that is in play."""
        return not self._resting and not self.out_of_time

    def add(self, game: str, pairs: list[Pair]) -> None:
        self._allocator.add(game, [pair.agent for pair in pairs])
        self.pairs.update({(game, pair.agent): pair for pair in pairs})
        self._active.update(pairs)

    def resume(self, tickets: Iterable[Ticket]) -> None:
        for ticket in tickets:
            self._allocator.reserve(ticket.pair.game, ticket.pair.agent)
            self.line.append(ticket)

    def extend(self, length: int, workers: int) -> None:
        """Ask the allocator until the line has `length` tickets."""
        refusals = 0
        while len(self.line) < length and self._active and refusals < _MOST_REFUSALS_A_TURN:
            pair = self.pairs[self._allocator.ask()]
            if self._clock.fits(pair):
                self.line.append(self._journal.issue(pair))
                continue
            refusals += 1
            # The first few that miss this invocation open the next, where they have most time.
            if self._kept_for_next_time < workers and not self._clock.never_fits(pair):
                self._kept_for_next_time += 1
                self._journal.issue(pair)
            self._postpone(pair)

    def next(self) -> Ticket | None:
        """The first ticket that may be played now."""
        while self.line:
            ticket = self.line.popleft()
            if ticket.pair.set_aside or ticket.pair in self.out_of_time:
                self._withdraw(ticket.pair)
            elif self._clock.fits(ticket.pair, ticket.cut_after):
                return ticket
            else:
                self._postpone(ticket.pair, ticket.cut_after)
        return None

    def scored(self, ticket: Ticket, reward: float, cost: float) -> None:
        pair = ticket.pair
        self._allocator.tell(pair.game, pair.agent, reward, cost)
        if pair.streak and not pair.set_aside:
            pair.streak = 0
            self._journal.health_changed(pair)
        self.wake()

    def failed(self, ticket: Ticket, cause: str) -> None:
        """The pair rests until some match succeeds, so that an outage sets few pairs aside."""
        pair = ticket.pair
        if pair.set_aside:
            self._withdraw(pair)
            return
        ticket.failures += 1
        if pair not in self._resting:  # Matches that fail together, as in a blackout, count once.
            pair.streak += 1
            pair.set_aside = pair.streak >= SET_ASIDE_AFTER
            self._journal.health_changed(pair)
            self._retire(pair)
        retries = self._resting.setdefault(pair, [])
        if max(pair.streak, ticket.failures) < SKIP_AFTER:
            retries.append(ticket)
        else:
            self._journal.skipped(ticket)
            self._withdraw(pair)
        if pair.set_aside:
            self.line.extend(self._resting.pop(pair))  # `next` drops them.
            log.warning(
                "Set aside %s after %d failures in a row; --retry brings it back. The last: %s",
                *(pair, pair.streak, cause),
            )

    def wake(self) -> None:
        """Put resting pairs back in play, their retries first."""
        resting, self._resting = self._resting, {}
        for pair, retries in resting.items():
            self.line.extendleft(retries)
            if pair not in self.out_of_time:
                self.add(pair.game, [pair])

    def try_proven_pair(self) -> bool:
        """Put a pair that has been working at the head of the line, if there is one."""
        proven = [pair for pair in self._active if pair.played and not pair.streak]
        if proven:
            pair = min(proven, key=lambda pair: pair.wall / pair.played)
            self._allocator.reserve(pair.game, pair.agent)
            self.line.appendleft(self._journal.issue(pair))
        return bool(proven)

    def _postpone(self, pair: Pair, cut_after: float = 0.0) -> None:
        self._withdraw(pair)
        self._retire(pair)
        self.out_of_time.add(pair)
        if self._clock.never_fits(pair, cut_after) and pair.game not in self._warned_games:
            self._warned_games.add(pair.game)
            log.warning(
                "A match of %s needs about %s, more than --time allows. Give a longer time.",
                *(pair, format_duration(self._clock.expected(pair, cut_after))),
            )

    def _withdraw(self, pair: Pair) -> None:
        self._allocator.withdraw(pair.game, pair.agent)

    def _retire(self, pair: Pair) -> None:
        self._active.discard(pair)
        self._allocator.retire(pair.game, pair.agent)
