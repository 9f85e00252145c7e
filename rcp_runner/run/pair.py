"""A running campaign's view of a pair or a pairing, and of a match that it has decided on."""

import hashlib
from dataclasses import dataclass

from rcp_runner.contracts.adapter import Match
from rcp_runner.store.journal import Slot
from rcp_runner.store.rows import NO_OPPONENT, PairRow

SEATS = 2


@dataclass(eq=False, slots=True)
class Pair:
    """What matches are numbered, timed and given up by."""

    id: int
    game: str
    agent: str
    next_number: int = 0
    streak: int = 0
    set_aside: bool = False
    played: int = 0
    wall: float = 0.0
    opponent_id: int = NO_OPPONENT

    @classmethod
    def of(cls, row: PairRow) -> "Pair":
        return Pair(
            id=row.id,
            game=row.game,
            agent=row.agent,
            next_number=row.next_number,
            streak=row.streak,
            set_aside=row.set_aside,
            played=row.played,
            wall=row.wall,
        )

    @property
    def key(self) -> tuple[int, int]:
        return self.id, self.opponent_id

    def __str__(self) -> str:
        return f"{self.agent} in {self.game}"

    def match(self, number: int, campaign_seed: int) -> Match:
        return Match(self.game, self.agent, _seed(campaign_seed, self.game, number), number)


@dataclass(eq=False, slots=True)
class Pairing(Pair):
    """Takes a pair's place in a tournament. `agent` is the one whose pair has the lower id."""

    opponent: str = ""

    def __str__(self) -> str:
        return f"{self.agent} against {self.opponent} in {self.game}"

    def match(self, number: int, campaign_seed: int) -> Match:
        """Each seed is played from both seats in turn."""
        shared, seat = divmod(number, SEATS)
        seed = _seed(campaign_seed, self.game, shared)
        return Match(self.game, self.agent, seed, shared, opponent=self.opponent, seat=seat)


@dataclass(eq=False, slots=True)
class Ticket:
    """A pair's match of some number. It stays in the store as pending until it has a result."""

    pair: Pair
    number: int
    cut_after: float = 0.0
    """The longest that it ran before a stop cut it short."""
    failures: int = 0

    @property
    def slot(self) -> Slot:
        return Slot(*self.pair.key, self.number)


def _seed(campaign_seed: int, game: str, number: int) -> int:
    """The agent is left out, so that every agent meets the same conditions."""
    start = int.from_bytes(hashlib.sha256(f"{campaign_seed}\0{game}".encode()).digest()[:4])
    # An odd step visits every 31-bit value once, so a game never sees a seed twice. The shifts
    # and products that follow are one-to-one too, and hide the steps' pattern.
    seed = (start + number * 0x1E3779B9) % 2**31
    for odd in (0x7FEB352D, 0x046CA68B):
        seed = (seed ^ seed >> 15) * odd % 2**31
    return seed ^ seed >> 16
