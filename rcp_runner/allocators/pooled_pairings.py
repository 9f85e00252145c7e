"""Tournaments that spend each match where the pooled model expects it to remove most loss."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from rcp_runner.allocators.pairing_value import MeansOverGames, game_stakes, match_values
from rcp_runner.contracts.goal import GOAL_KINDS
from rcp_runner.contracts.pairing import PairingAllocator
from rcp_runner.stats.duels.costs import PairingCosts
from rcp_runner.stats.duels.fields import laplacian
from rcp_runner.stats.duels.pooling import Prior, fit_in_steps
from rcp_runner.stats.duels.worth import Outlook, outlooks
from rcp_runner.stats.model.posterior import one_thread
from rcp_runner.stats.tallies import Floats, Ints

# A refit is due when matches have grown by a fifth, and by enough to pay for the fit.
_REFIT_GROWTH = 1.2
_REFIT_MATCHES, _REFIT_MATCHES_A_PAIR = 20, 0.1
_REFIT_STEPS_AN_ASK = 4
# Only a game's most valuable pairings are remembered, so that memory does not grow with all.
_SHORTLIST = 48


class _Shortlist(NamedTuple):
    """One game's best pairings, as flat places in the matrix of its active pairs."""

    state: tuple[bytes, bytes]
    cells: Ints
    values: Floats
    own_rates: Floats
    """The share of its pairing's variance that a match removes."""
    game_rate: float
    """The share of the whole game's stake that its best match removes."""


class PooledPairings(PairingAllocator):
    """Learns which agents do well in which kinds of game, and needs no full round robin."""

    name = "pooled"
    goals = GOAL_KINDS

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._guide: Prior | None = None
        self._overall_form: Floats = np.zeros((0, 0))
        self._refit_due = 0.0
        self._refit: Iterator[bool] | None = None
        self._shortlists: dict[int, _Shortlist] = {}
        self._field = (0, 0)

    def choose(self) -> tuple[int, int]:
        with one_thread():
            self._keep_model_fresh()
            return super().choose()

    def scores(self, pairs: Ints) -> Floats:
        game = self.tallies.game_of.item(pairs[0])
        if game not in self._shortlists or self._shortlists[game].state != self._state(pairs):
            assert self._guide
            self._appraise(next(outlooks(self.pairings, self._guide, [game])))
        shortlist = self._shortlists[game]
        # Matches in flight will expose part of the stake before this one does.
        rows, low, high = self.pairings.among(pairs)
        in_flight = np.zeros((len(pairs), len(pairs)))
        in_flight[low, high] = self.pairings.in_flight[rows]
        taken = shortlist.own_rates * in_flight.take(shortlist.cells)
        taken += shortlist.game_rate * in_flight.sum()
        scores = np.full(in_flight.shape, -np.inf)
        scores.put(shortlist.cells, shortlist.values / (1 + taken) ** 2)
        return scores

    def _costs_of(self, pairs: Ints) -> Floats | float:
        return 1.0

    def _keep_model_fresh(self) -> None:
        tallies = self.tallies
        # The older model cannot serve new agents, so the ask then waits for a whole fit.
        waiting = self._guide is None or len(self._guide.usual) < len(tallies.agents)
        # Under `overall`, an agent that leaves or returns changes what is at stake everywhere.
        field = (tallies.active_pairs, tallies.active_games)
        moved = self.goal.kind == "overall" and field != self._field
        if waiting or (not self._refit and (moved or tallies.matches >= self._refit_due)):
            least = _REFIT_MATCHES + _REFIT_MATCHES_A_PAIR * tallies.active_pairs
            self._refit_due = max(tallies.matches * _REFIT_GROWTH, tallies.matches + least)
            self._refit, self._field = self._refit_in_steps(), field
        if self._refit and any(islice(self._refit, None if waiting else _REFIT_STEPS_AN_ASK)):
            self._refit = None

    def _refit_in_steps(self) -> Iterator[bool]:
        """Yields True when it is done."""
        prior = yield from fit_in_steps(self.pairings)
        if self.goal.kind == "overall":
            means = MeansOverGames(len(prior.usual))
            for outlook in outlooks(self.pairings, prior):
                means.add(outlook)
                yield False
            self._overall_form = laplacian(means.stakes(self.rng))
        self._guide = prior.for_one_game()
        for outlook in outlooks(self.pairings, self._guide):
            self._appraise(outlook)
            for game in outlook.fields.games:
                self.changed(game)
            yield False
        yield True

    def _appraise(self, outlook: Outlook) -> None:
        fields = outlook.fields
        if self.goal.kind == "overall":
            form = self._overall_form[fields.agents[:, :, None], fields.agents[:, None, :]]
        else:
            baseline = self.tallies.agents.get(self.goal.baseline or "", -1)
            form = laplacian(game_stakes(self.goal, outlook, baseline, self.rng))
        values, own_rates = match_values(outlook, form)
        at_stake = (form * outlook.covariance()).sum(axis=(1, 2)) + 1e-300
        for number, game in enumerate(fields.games):
            active = np.ix_(fields.active[number], fields.active[number])
            if len(pairs := fields.pairs[number][fields.active[number]]) < 2:
                continue
            value = values[number][active]
            for_cost = value / self._costs_of(pairs)
            cells = self.rng.permutation(np.flatnonzero(self.playable(pairs)))
            if len(cells) > _SHORTLIST:
                cells = cells[for_cost.take(cells).argpartition(-_SHORTLIST)[-_SHORTLIST:]]
            self._shortlists[game] = _Shortlist(
                state=self._state(pairs),
                cells=cells,
                values=for_cost.take(cells),
                own_rates=own_rates[number][active].take(cells),
                game_rate=value.take(cells).max(initial=0) / at_stake[number],
            )

    def _state(self, pairs: Ints) -> tuple[bytes, bytes]:
        """Changes with a game's pairs, results and bars, but not with matches in flight."""
        results = pairs.tobytes() + self.tallies.count[pairs].tobytes()
        return results, np.packbits(self.playable(pairs)).tobytes()


class PooledCostPairings(PooledPairings):
    """Like `pooled`, but for each second of compute rather than each match."""

    name = "pooled-cost"

    def _refit_in_steps(self) -> Iterator[bool]:
        self._costs = PairingCosts(self.pairings)
        return super()._refit_in_steps()

    def _costs_of(self, pairs: Ints) -> Floats:
        return self._costs.expected(pairs)
