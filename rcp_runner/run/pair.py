"""A running campaign's view of a pair, and of one match that it has decided to play."""

import hashlib
from dataclasses import dataclass

from rcp_runner.store.reader import PairRow


@dataclass(eq=False, slots=True)
class Pair:
    id: int
    game: str
    agent: str
    next_number: int
    streak: int
    set_aside: bool
    played: int
    wall: float

    @classmethod
    def of(cls, row: PairRow) -> "Pair":
        return cls(
            *(row.id, row.game, row.agent, row.next_number),
            *(row.streak, row.set_aside, row.played, row.wall),
        )

    def __str__(self) -> str:
        return f"{self.agent} in {self.game}"


@dataclass(eq=False, slots=True)
class Ticket:
    """A pair's match of some number. It stays in the store as pending until it has a result."""

    pair: Pair
    number: int
    cut_after: float = 0.0
    """The longest that it ran before a stop cut it short."""
    failures: int = 0

    def seed(self, campaign_seed: int) -> int:
        """The agent is left out, so that every agent meets the same conditions."""
        text = f"{campaign_seed}\0{self.pair.game}".encode()
        start = int.from_bytes(hashlib.sha256(text).digest()[:4])
        # An odd step visits every 31-bit value once, so a game never sees a seed twice. The
        # shifts and products that follow are one-to-one too, and hide the steps' pattern.
        seed = (start + self.number * 0x1E3779B9) % 2**31
        for odd in (0x7FEB352D, 0x046CA68B):
            seed = (seed ^ seed >> 15) * odd % 2**31
        return seed ^ seed >> 16
