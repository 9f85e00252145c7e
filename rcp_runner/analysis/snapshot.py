"""A campaign's evidence at one moment, and who is judged on it. Every answer starts here."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from itertools import compress
from operator import attrgetter
from typing import Self

import numpy as np

from rcp_runner.config.keys import Config
from rcp_runner.contracts.allocator import Allocator
from rcp_runner.contracts.allocator_base import AllocatorBase
from rcp_runner.contracts.pairing import PairingAllocator
from rcp_runner.stats.duels.pairings import mirrored
from rcp_runner.stats.side import SideInformation
from rcp_runner.stats.tallies import Floats, Mask
from rcp_runner.store.reader import CampaignReader
from rcp_runner.store.rows import UNKNOWN_SEAT, PairRow, PendingRow, SeatingRow
from rcp_runner.store.side import read_side, side_digest

# A match that a stop cut short is simply next in line, unless it had run this many times as long
# as usual, and for longer than a busy machine could explain.
_UNUSUALLY_LONG, _JITTER_SECONDS = 2.0, 0.25


@dataclass(frozen=True)
class Snapshot:
    config: Config
    has_run: bool
    matches: int
    pairs: list[PairRow]
    seatings: list[SeatingRow]
    pending: list[PendingRow]
    side: SideInformation
    side_sources: list[str]
    """The name of each of `side.earlier`."""
    side_digest: str
    withdrawals: tuple[int, ...]
    """The voids that stand."""
    numbered: dict[int, dict[int, float | None]]
    """Each pair's rewards by match number, where a guarantee can use the shared seeds."""

    @classmethod
    def of(cls, reader: CampaignReader) -> Self:
        config, pairs, seatings = reader.config(), reader.pairs(), reader.seatings()
        if seatings:  # An imported tournament has no config to say so.
            config = config.model_copy(update={"tournament": True})
        pairs_seeds = config.allocator_in_use().startswith("confident") and config.goal != "best"
        side = read_side(reader, pairs)
        return cls(
            config=config,
            has_run=reader.has_run(),
            matches=sum(row.matches for row in seatings or pairs),
            pairs=pairs,
            seatings=seatings,
            pending=reader.pending(),
            side=side.information,
            side_sources=side.sources,
            side_digest=side_digest(reader),
            numbered=reader.numbered_rewards() if pairs_seeds and not config.tournament else {},
            withdrawals=tuple(void.id for void in reader.voids()),
        )

    @classmethod
    def empty(cls) -> Self:
        return cls(
            config=Config(),
            has_run=False,
            matches=0,
            pairs=[],
            seatings=[],
            pending=[],
            side=SideInformation(),
            side_sources=[],
            side_digest="",
            withdrawals=(),
            numbered={},
        )

    def column(self, name: str) -> Floats:
        """One numeric field of every pair. There may be a million, so analysis works on these."""
        values = map(attrgetter(name), self.pairs)
        return np.fromiter(values, float, len(self.pairs))

    @cached_property
    def contending(self) -> Mask:
        """For each pair, whether it is a contender."""
        return np.fromiter(map(self.is_contender, self.pairs), bool, len(self.pairs))

    @cached_property
    def contenders(self) -> list[PairRow]:
        return list(compress(self.pairs, self.contending.tolist()))

    def agents_by_game(self) -> dict[str, list[str]]:
        games = by_game(self.contenders)
        return {game: [row.agent for row in rows] for game, rows in games.items()}

    def is_contender(self, row: PairRow) -> bool:
        return self._is_entered(row) and row.game not in self.unopposed_games

    @cached_property
    def unopposed_games(self) -> set[str]:
        """Those of a tournament in which an agent has nobody to meet, and so cannot win."""
        if not self.config.tournament:
            return set()
        entrants = Counter(row.game for row in filter(self._is_entered, self.pairs))
        return {game for game, agents in entrants.items() if agents == 1}

    def _is_entered(self, row: PairRow) -> bool:
        """Whether the last run selected it and could play it; before any run, if it has results."""
        if not self.has_run:
            return row.matches > 0
        # Until the adapter has been asked, results are the only sign that a pair can be played.
        return bool(row.selected and (row.matches if row.playable is None else row.playable))

    @cached_property
    def missing(self) -> Counter[int]:
        """By pair, the matches that failed or never finished, and so may hide a bias."""
        missing = Counter({row.id: row.retries for row in self.pairs if row.retries})
        by_id = {row.id: row for row in self.pairs} if self.pending else {}
        for owed in self.pending:
            sides = [by_id[side] for side in (owed.pair, owed.opponent) if side]
            usual = max(side.wall / max(side.played, 1) for side in sides)
            is_long = owed.cut_after > _UNUSUALLY_LONG * usual + _JITTER_SECONDS
            if owed.skipped or owed.failures or is_long:
                # An agent that is set aside, or has never worked, answers for its failures alone.
                culprits = [side for side in sides if side.set_aside or not side.matches] or sides
                if all(map(self.is_contender, sides)):
                    missing.update(side.id for side in culprits)
        return missing

    @cached_property
    def question(self) -> str:
        """A digest of what is asked and of whom. Answers to different ones do not compare."""
        selected = self.column("id")[self.column("selected") >= self.has_run]
        return _digest([self.config.goal, self.config.tournament], selected)

    @cached_property
    def setting(self) -> str:
        """A digest of all that an answer depends on, but for matches played since."""
        config = self.config
        method = [version("rcp-runner"), config.allocator_in_use(), config.seed, config.margin]
        imported = self.column("matches") - self.column("played")
        standing = [self.contending, self.column("set_aside"), imported]
        return _digest([self.question, *method, self.withdrawals, self.side_digest], standing)

    @cached_property
    def results(self) -> str:
        """A digest of the evidence."""
        sums = [self.column(name) for name in ("matches", "total", "squares")]
        return _digest(sorted(self.missing.items()), np.round(sums, 6))

    def inform(self, allocator: AllocatorBase, active: list[PairRow]) -> None:
        """Give a new allocator all the evidence, with the pairs that are not `active` retired."""
        wanted = {row.id for row in active}
        rows = {row.id: row for row in self.pairs if row.matches or self.is_contender(row)}
        for game, of_game in by_game(rows.values()).items():
            allocator.add(game, [row.agent for row in of_game])
        if isinstance(allocator, PairingAllocator):
            for seating in self.seatings:
                _load_seating(allocator, seating, rows[seating.pair], rows[seating.opponent])
        elif isinstance(allocator, Allocator):
            for row in rows.values():
                if allocator.wants_numbers and row.id in self.numbered:
                    allocator.note_numbered(row.game, row.agent, self.numbered[row.id])
                if row.matches:
                    allocator.load(row.game, row.agent, row.tally)
        for row in rows.values():
            if row.id not in wanted:
                allocator.retire(row.game, row.agent)
        self.note_missing(allocator)

    def note_missing(self, allocator: AllocatorBase) -> None:
        tallies = allocator.tallies
        noted = {tallies.pairs[pair] for pair in np.flatnonzero(tallies.missing)}
        for row in self.contenders:
            in_doubt = (
                row.set_aside
                or row.id in self.missing
                or (noted and (row.game, row.agent) in noted)
            )
            if in_doubt and (row.game, row.agent) in tallies.numbers:
                is_rival = row.set_aside and bool(row.matches or not self.config.tournament)
                allocator.note_missing(
                    row.game, row.agent, self.missing[row.id], set_aside=is_rival
                )


def by_game(rows: Iterable[PairRow]) -> dict[str, list[PairRow]]:
    grouped: dict[str, list[PairRow]] = {}
    for row in rows:
        grouped.setdefault(row.game, []).append(row)
    return grouped


def _load_seating(
    allocator: PairingAllocator, seating: SeatingRow, own: PairRow, other: PairRow
) -> None:
    if seating.seat == 1:
        allocator.load(own.game, other.agent, own.agent, mirrored(seating.tally))
    else:
        seated = seating.seat != UNKNOWN_SEAT
        allocator.load(own.game, own.agent, other.agent, seating.tally, seated)


def _digest(values: object, numbers: object) -> str:
    text = json.dumps(values).encode()
    return hashlib.sha256(text + np.asarray(numbers, float).tobytes()).hexdigest()
