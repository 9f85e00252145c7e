"""The adapter under test: its worker, the names chosen, and the matches to play."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import count

from rcp_runner.contracts.adapter import Match
from rcp_runner.contracts.executor import WorkerSpec
from rcp_runner.support.errors import RcpError, SetupError
from rcp_runner.workers.process.messages import Kind, Played
from rcp_runner.workers.worker import Worker, close_all

PLAYING_SECONDS = 5
"""Quick engines play many matches in a step, so that luck cannot hide a fault. Slow ones few."""


class Bench:
    """Its workers last until `workers` is closed."""

    def __init__(self, spec: WorkerSpec, seed: int, workers: ExitStack, *, warm: bool) -> None:
        self.spec, self._seed, self._workers = spec, seed, workers
        self._worker = self.new_worker(warm=warm)
        self.chosen: dict[Kind, list[str]] = {}
        self._playable: dict[str, list[str]] = {}

    @property
    def worker(self) -> Worker:
        """A failure may have cost the last one its life, which is not the next step's fault."""
        if not self._worker.idle:
            self._worker = self.new_worker(warm=True)
        return self._worker

    def new_worker(self, *, warm: bool) -> Worker:
        return self._workers.enter_context(Worker(self.spec, warm=warm))

    def replace_worker(self) -> None:
        close_all([self._worker])
        self._worker = self.new_worker(warm=True)

    def for_tournaments(self) -> "Bench":
        """Another bench, on which no names have been chosen yet."""
        return Bench(replace(self.spec, tournament=True), self._seed, self._workers, warm=True)

    def refuses(self, kind: Kind, name: str) -> bool:
        try:
            self.worker.resolve(kind, [name])
        except SetupError:
            return True
        except RcpError as error:
            raise RcpError(f"check_{kind}({name!r}) must raise SetupError, not: {error}") from None
        return False

    def is_scored(self, match: Match) -> bool:
        """For a match that should fail, so in a worker that nothing else needs."""
        with Worker(self.spec) as worker:
            try:
                worker.play(match)
            except RcpError:
                return False
        return True

    def agents_of(self, game: str) -> list[str]:
        """Those that can play `game`. In a tournament, none unless two can play each other."""
        if game not in self._playable:
            agents = self.worker.survey(game, self.chosen["agent"])
            self._playable[game] = [] if self.spec.tournament and len(agents) < 2 else agents
        return self._playable[game]

    def can_play(self) -> bool:
        return any(map(self.agents_of, self.chosen["game"]))

    def seed(self, game: str, number: int) -> int:
        return random.Random(f"{self._seed} {game} {number}").getrandbits(31)

    def schedule(self) -> Iterator[Match]:
        """Two matches of a pair, for both seats, then on to another game and another agent."""
        visits: Counter[tuple[str, str]] = Counter()
        for lap in count():
            for position, game in enumerate(self.chosen["game"]):
                if not (agents := self.agents_of(game)):
                    continue
                agent, rival = (agents[(position + lap + step) % len(agents)] for step in (0, 1))
                visit = visits[game, agent]
                visits[game, agent] += 1
                for seat in (0, 1):
                    number = visit if self.spec.tournament else 2 * visit + seat
                    match = Match(game, agent, self.seed(game, number), number)
                    yield (
                        replace(match, opponent=rival, seat=seat) if self.spec.tournament else match
                    )


def play(worker: Worker, match: Match) -> Played:
    try:
        return worker.play(match, keep_record=True)
    except RcpError as error:
        raise type(error)(f"{describe(match)}: {error}") from None


def describe(match: Match) -> str:
    against = (
        "" if match.opponent is None else f" from seat {match.seat} against {match.opponent!r}"
    )
    return f"{match.agent!r}{against} in {match.game!r} (match {match.number}, seed {match.seed})"
