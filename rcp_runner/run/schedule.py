"""The line of matches between the allocator and the workers, and what follows a failure."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator

from rcp_runner.run.clock import Clock
from rcp_runner.run.pair import Pair, Ticket
from rcp_runner.run.roster import SET_ASIDE_AFTER, Roster
from rcp_runner.store.journal import Journal
from rcp_runner.store.rows import PendingRow
from rcp_runner.support.durations import format_duration
from rcp_runner.workers.process.messages import Played

log = logging.getLogger(__name__)

SKIP_AFTER = 3
"""Failures after which a pair moves on to its next seed, in case this one is at fault."""
_MOST_REFUSALS_A_TURN = 50


class Schedule:
    """Turns the allocator's choices into tickets.

    The allocator counts a ticket as in flight from its issue until it is scored or dropped. A pair
    is paused while it is set aside, resting after a failure, or too long for the time that is left.
    """

    def __init__(self, roster: Roster, journal: Journal, clock: Clock) -> None:
        self.roster, self._journal, self._clock = roster, journal, clock
        self.line: deque[Ticket] = deque()
        self._resting: dict[Pair, list[Ticket]] = {}
        self.out_of_time: set[Pair] = set()
        self._kept_for_next_time = 0
        self._warned_games: set[str] = set()

    @property
    def is_empty(self) -> bool:
        """Whether nothing is left to play, now or after a rest."""
        return not (self.line or self._resting or self.roster.can_ask)

    @property
    def is_whole(self) -> bool:
        """Whether the allocator sees every pair that is in play."""
        return not self._resting and not self.out_of_time

    def resume(self, pending: Iterable[PendingRow]) -> None:
        for row in pending:
            if not row.skipped and (pair := self.roster.owing(row)):
                self.roster.reserve(pair)
                self.line.append(Ticket(pair, row.number, row.cut_after, row.failures))

    def extend(self, length: int, workers: int) -> None:
        """Ask the allocator until the line has `length` tickets."""
        refusals = 0
        while len(self.line) < length and self.roster.can_ask and refusals < _MOST_REFUSALS_A_TURN:
            pair = self.roster.ask()
            if self._clock.fits(pair):
                self.line.extend(self._issue(pair))
                continue
            refusals += 1
            # The first few that miss this invocation open the next, where they have most time.
            if self._kept_for_next_time < workers and not self._clock.never_fits(pair):
                self._kept_for_next_time += 1
                for _return_match in list(self._issue(pair))[1:]:
                    self.roster.withdraw(pair)
            self._postpone(pair)

    def next(self) -> Ticket | None:
        """The first ticket that may be played now."""
        while self.line:
            ticket = self.line.popleft()
            if self.roster.is_set_aside(ticket.pair) or ticket.pair in self.out_of_time:
                self.roster.withdraw(ticket.pair)
            elif self._clock.fits(ticket.pair, ticket.cut_after):
                return ticket
            else:
                self._postpone(ticket.pair, ticket.cut_after)
        return None

    def scored(self, ticket: Ticket, played: Played) -> None:
        pair = ticket.pair
        self.roster.tell(ticket, played)
        self._clock.observe(pair, played.wall)
        if pair.streak and not pair.set_aside:
            pair.streak = 0
            self._journal.health_changed(pair)
        self._set_culprits_aside()
        self.wake()

    def failed(self, ticket: Ticket, cause: str) -> list[Pair]:
        """The pair rests until some match succeeds, so that an outage sets few pairs aside.

        Returns any other pairs that this sets aside.
        """
        pair = ticket.pair
        if self.roster.is_set_aside(pair):
            self.roster.withdraw(pair)
            return []
        if pair not in self._resting:  # Matches that fail together, as in a blackout, count once.
            pair.streak += 1
            pair.set_aside = pair.streak >= SET_ASIDE_AFTER
            self._journal.health_changed(pair)
            self.roster.pause(pair)
            self.roster.note_failure(pair)
        retries = self._resting.setdefault(pair, [])
        if max(pair.streak, ticket.failures) < SKIP_AFTER:
            retries.append(ticket)
        else:
            self._journal.skipped(ticket.slot)
            self.roster.skip(ticket)
        if pair.set_aside:
            self.line.extend(self._resting.pop(pair))  # `next` drops them.
            self._announce(pair, f" The last: {cause}")
        return self._set_culprits_aside()

    def wake(self) -> None:
        """Put resting pairs back in play, their retries first."""
        resting, self._resting = self._resting, {}
        for pair, retries in resting.items():
            self.line.extendleft(retries)
            if pair not in self.out_of_time:
                self.roster.unpause(pair)

    def try_proven_pair(self) -> bool:
        """Put a pair that has been working at the head of the line, if there is one."""
        proven = [pair for pair in self.roster.in_play() if pair.played and not pair.streak]
        if proven:
            pair = min(proven, key=lambda pair: pair.wall / pair.played)
            self.roster.reserve(pair)
            self.line.extendleft(self._issue(pair))
        return bool(proven)

    def _set_culprits_aside(self) -> list[Pair]:
        culprits = self.roster.set_culprits_aside()
        for culprit in culprits:
            self._journal.health_changed(culprit)
            self._announce(culprit)
        return culprits

    @staticmethod
    def _announce(pair: Pair, more: str = "") -> None:
        log.warning(
            f"Set aside {pair} after {pair.streak} failures in a row; --retry brings it back.{more}"
        )

    def _issue(self, pair: Pair) -> Iterator[Ticket]:
        """The ticket for a match that is already reserved, and any that must follow it."""
        yield (ticket := Ticket(pair, self._journal.issue(pair)))
        while self.roster.needs_another(ticket):
            self.roster.reserve(pair)
            yield (ticket := Ticket(pair, self._journal.issue(pair)))

    def _postpone(self, pair: Pair, cut_after: float = 0.0) -> None:
        self.roster.withdraw(pair)
        self.roster.pause(pair)
        self.out_of_time.add(pair)
        if self._clock.never_fits(pair, cut_after) and pair.game not in self._warned_games:
            self._warned_games.add(pair.game)
            needed = format_duration(self._clock.expected(pair, cut_after))
            log.warning(
                f"A match of {pair} needs about {needed}, more than --time allows. Give a longer "
                "time or, if it hangs, a --match-timeout."
            )
