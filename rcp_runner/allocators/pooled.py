"""Allocators that spend each match where the pooled model expects it to remove most regret."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rcp_runner.allocators.cost_aware import CostAware
from rcp_runner.allocators.value import Valuer
from rcp_runner.contracts.goal import GOAL_KINDS
from rcp_runner.contracts.index import IndexAllocator
from rcp_runner.stats.model.posterior import Model, batches, fit, fit_in_steps, one_thread
from rcp_runner.stats.tallies import Floats, Ints

# A refit is due when matches have grown by a fifth, and by enough to pay for the fit.
_REFIT_GROWTH = 1.2
_REFIT_MATCHES, _REFIT_MATCHES_A_PAIR = 10, 0.04
# A step of a refit takes time in proportion to the pairs. An ask does about this many pairs' worth.
_REFIT_PAIRS_AN_ASK = 20_000
# This share of the effort goes to the least played pairs, whatever the model thinks of them.
_AUDIT_SHARE = 0.01
# Features say where a weak agent shines only if it is tried in many games. So this share of the
# effort goes to scattered pairs at first. It has halved by the time of so many matches a pair.
_SCATTER_SHARE, _SCATTER_HALVED_AT = 0.4, 0.15
_SCATTER_CANDIDATES = 4


class Pooled(IndexAllocator):
    """Learns which agents do well in which kinds of game, and needs no sweep over all pairs."""

    name = "pooled"
    goals = GOAL_KINDS

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._model: Model | None = None
        self._refit_due = 0.0
        self._refit: Iterator[None] | None = None
        self._values: dict[int, tuple[bytes, Floats, Floats]] = {}
        """For each game, the results that were valued, and its pairs' stakes and rates."""
        self._valuer = Valuer(self.tallies)
        self._pair_costs: Floats = np.zeros(0)
        self._audit_credit = self._scatter_credit = 0.0

    def choose(self) -> int:
        self._keep_model_fresh()
        if self.goal.kind == "overall" and self._valuer.reweigh():
            self.rescore_all()
        if len(self._pair_costs) < len(self.tallies.pairs):
            self._pair_costs = np.pad(self._pair_costs, (0, len(self.tallies.pairs)))
        pair = super().choose()
        if self.side.features:
            pair = self._perhaps_scattered(pair)
        self._audit_credit += _AUDIT_SHARE * self._pair_costs.item(pair)
        if self._audit_credit >= 1:
            pair = self._least_played()
            self._audit_credit -= self._pair_costs.item(pair)
        return pair

    def scores(self, pairs: Ints) -> Floats:
        game = self.tallies.game_of.item(pairs[0])
        if game not in self._values or self._values[game][0] != self._results(game):
            self._value_games([game])
        _, stakes, rates = self._values[game]
        if self.goal.kind == "overall":
            stakes = stakes * self._valuer.weights(pairs)
        costs = self._pair_costs[pairs] = self._costs_of(pairs)
        # Matches in flight will expose part of the stake before this one does.
        return stakes * rates / (costs * (1 + rates * self.tallies.in_flight[pairs]) ** 2)

    def estimates(self) -> Floats:
        """Posterior means. An unplayed pair has one too, once the campaign has any result."""
        tallies = self.tallies
        if not (tallies.matches and tallies.active_pairs):
            return np.full(len(tallies.pairs), -np.inf)
        with one_thread():
            model = self._model
            stale = self._refit or tallies.matches > self._refit_due
            if model is None or stale or model.factors.known_pairs < len(tallies.pairs):
                # Not kept, so that looking never changes what is played.
                model = fit(tallies, self.side, model)
            return model.means(tallies)

    def _costs_of(self, pairs: Ints) -> Floats:
        return np.ones(len(pairs))

    def _keep_model_fresh(self) -> None:
        tallies = self.tallies
        if not self._refit and tallies.matches >= self._refit_due:
            least = _REFIT_MATCHES + _REFIT_MATCHES_A_PAIR * tallies.active_pairs
            self._refit_due = max(tallies.matches * _REFIT_GROWTH, tallies.matches + least)
            self._refit = self._refit_in_steps()
        if self._refit:
            # The first ask has no older model to go on with, and waits for the whole fit.
            allowance = _REFIT_PAIRS_AN_ASK if self._model else np.inf
            with one_thread():
                for _ in self._refit:
                    allowance -= tallies.active_pairs
                    if allowance <= 0:
                        return
            self._refit = None

    def _refit_in_steps(self) -> Iterator[None]:
        self._model = yield from fit_in_steps(self.tallies, self.side, self._model)
        for batch in batches(self.tallies):
            yield
            if games := [game for game in batch if len(self.tallies.members[game])]:
                self._value_games(games)
            for game in games:
                self.changed(game)

    def _value_games(self, games: list[int]) -> None:
        assert self._model
        posterior = self._model.posterior(self.tallies, games)
        stakes, rates = self._valuer.stakes_and_rates(self.goal, posterior)
        for game, start in zip(games, posterior.evidence.starts.tolist(), strict=True):
            own = slice(start, start + len(self.tallies.members[game]))
            self._values[game] = (self._results(game), stakes[own], rates[own])

    def _results(self, game: int) -> bytes:
        """Changes when the game's pairs or their results do, but not with matches in flight."""
        pairs = self.tallies.members[game]
        return pairs.tobytes() + self.tallies.count[pairs].tobytes()

    def _perhaps_scattered(self, pair: int) -> int:
        """`pair`, or when it is their turn a cheap and little played one of a few at random."""
        tallies = self.tallies
        share = _SCATTER_SHARE / (1 + tallies.matches / (_SCATTER_HALVED_AT * tallies.active_pairs))
        if self._scatter_credit > 0:
            few = self.rng.integers(len(tallies.pairs), size=_SCATTER_CANDIDATES)
            if len(few := few[tallies.active[few]]):
                pair = few.item(((1 + tallies.started(few)) * self._pair_costs[few]).argmin())
                self._scatter_credit -= self._pair_costs.item(pair)
        self._scatter_credit += share * self._pair_costs.item(pair)
        return pair

    def _least_played(self) -> int:
        pairs = np.flatnonzero(self.tallies.active)
        started = self.tallies.started(pairs)
        return int(self.rng.choice(pairs[started == started.min()]))


class PooledCost(CostAware, Pooled):
    """Like `pooled`, but for each second of compute rather than each match."""

    name = "pooled-cost"

    def _costs_of(self, pairs: Ints) -> Floats:
        return self.costs.expected(pairs)
