"""The bookkeeping that every allocator shares."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from rcp_runner.stats.tallies import TIE, Floats, Tallies, Tally
from rcp_runner.support import settings as base
from rcp_runner.support.errors import RcpError, SetupError, unknown_name


class Allocator(ABC):
    """Chooses the next pair to play. Subclasses write `choose`.

    A resumed campaign rebuilds its allocator from each pair's sums, in no particular order, so
    whatever a subclass remembers must be recoverable from `tallies`.
    """

    name: ClassVar[str]
    Settings: ClassVar[type[base.Settings]] = base.Settings

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        self.settings = settings
        self.budget = budget
        """The matches that the campaign will have at its end, if that is known."""
        self.tallies = Tallies()
        # Two streams, so that looking at the recommendations never changes what is played.
        self.rng, self._tie_rng = np.random.default_rng(seed).spawn(2)
        self._tie_breaks: Floats = np.zeros(0)

    @abstractmethod
    def choose(self) -> int:
        """The number of the pair to play next. At least one pair is active."""

    def changed(self, game: int) -> None:  # noqa: B027
        """Called after any change to the tallies of the game with this number."""

    def estimates(self) -> Floats:
        """What `best` ranks pairs by: their means. A pair at minus infinity is never named."""
        return np.where(self.tallies.count > 0, self.tallies.mean, -np.inf)

    def finished(self) -> bool:
        """Whether the allocator's own stop rule is met. A campaign then ends."""
        return False

    def ask(self) -> tuple[str, str]:
        """The next (game, agent) to play. It counts as in flight until told or withdrawn."""
        if not self.tallies.active_pairs:
            raise RcpError("There is no pair to play: add one first.")
        pair = self.choose()
        self.tallies.in_flight[pair] += 1
        self._pair_changed(pair)
        return self.tallies.pairs[pair]

    def tell(self, game: str, agent: str, reward: float, cost: float | None = None) -> None:
        """Record one result, asked for or not."""
        if not 0 <= reward <= 1:
            raise SetupError(f"The reward of {agent!r} in {game!r} is {reward}: give 0 to 1.")
        if cost is not None and not 0 <= cost < math.inf:
            raise SetupError(f"The cost of {agent!r} in {game!r} is {cost}: give seconds, or None.")
        pair = self._number(game, agent)
        reward = float(reward)  # A numpy float32 would drag the sums down to its precision.
        self.tallies.record(pair, Tally(1, reward, reward * reward, cost or 0.0, 1 if cost else 0))
        self._land(pair)

    def load(self, game: str, agent: str, tally: Tally) -> None:
        """Record many earlier results at once."""
        pair = self._number(game, agent)
        self.tallies.record(pair, tally)
        self._pair_changed(pair)

    def reserve(self, game: str, agent: str) -> None:
        """Count a match as in flight although `ask` did not choose it."""
        pair = self._number(game, agent)
        self.tallies.in_flight[pair] += 1
        self._pair_changed(pair)

    def withdraw(self, game: str, agent: str) -> None:
        """Take back an ask that will get no result."""
        self._land(self._number(game, agent))

    def add(self, game: str, agents: Iterable[str]) -> None:
        """Add pairs, or bring retired ones back with their results."""
        self.changed(self.tallies.add(game, [agents] if isinstance(agents, str) else agents))

    def retire(self, game: str, agent: str) -> None:
        """Neither choose nor recommend this pair again. Late results for it are still taken."""
        pair = self._number(game, agent)
        self.tallies.retire(pair)
        self._pair_changed(pair)

    def best(self) -> dict[str, str]:
        """The recommended agent of each game that has one. Ties fall to the seeded generator."""
        tallies = self.tallies
        missing = len(tallies.pairs) - len(self._tie_breaks)
        self._tie_breaks = np.append(self._tie_breaks, self._tie_rng.random(missing))
        estimates = (self.estimates() / TIE).round()
        candidates = np.flatnonzero(tallies.active & (estimates > -np.inf))
        games = tallies.game_of[candidates]
        order = np.lexsort((self._tie_breaks[candidates], estimates[candidates], games))
        last_of_game = np.diff(games[order], append=-1) != 0
        return dict(tallies.pairs[pair] for pair in candidates[order[last_of_game]])

    def _pair_changed(self, pair: int) -> None:
        self.changed(self.tallies.game_of.item(pair))

    def _land(self, pair: int) -> None:
        if self.tallies.in_flight[pair]:
            self.tallies.in_flight[pair] -= 1
        self._pair_changed(pair)

    def _number(self, game: str, agent: str) -> int:
        try:
            return self.tallies.numbers[game, agent]
        except KeyError:
            if game not in self.tallies.games:
                raise unknown_name("game", game, self.tallies.games) from None
            agents = (name for of_game, name in self.tallies.pairs if of_game == game)
            raise SetupError(f"In {game!r}: {unknown_name('agent', agent, agents)}") from None
