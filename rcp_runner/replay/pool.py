"""Results held so that matches can be drawn from them."""

from array import array
from collections.abc import Iterable

import numpy as np

from rcp_runner.stats.tallies import Floats, Ints

Names = tuple[str, ...]
"""A game and an agent, or in a tournament a game and the agents in the order of their seats."""
Result = tuple[float, int | None, float | None]
"""Reward, count and cost. Unless the count is 1, the reward is a mean."""

# Free matches would let a run with a budget in cost go on for ever.
_LEAST_COST_SHARE = 1e-3


class Pool:
    """Pairs, or seated pairings, are numbered in the order of their names."""

    def __init__(self, results: Iterable[tuple[Names, float, int | None, float | None]]) -> None:
        self.names, pair_of, self._reward, counts, self._cost = _sorted_columns(results)
        self.numbers = {names: number for number, names in enumerate(self.names)}
        self._is_mean = counts != 1
        self.is_noiseless = len(counts) == len(self.names) and not self._is_mean.any()
        """Whether each pair has a single match, so that every draw repeats it."""
        weights = np.maximum(counts, 1, out=counts)
        self._matches = np.bincount(pair_of, weights)
        self.means = np.bincount(pair_of, weights * self._reward) / self._matches
        self.mean_cost = _complete_costs(self._cost, pair_of, weights)
        """The cost of a match of the average pair; 0 if there are no costs."""
        self._starts = self._matches.cumsum() - self._matches
        self._row_ends = weights.cumsum()

    def draw(self, pair: int, rng: np.random.Generator) -> tuple[float, float]:
        """One match's reward and cost, with replacement. A mean is drawn as a win or a loss."""
        match = self._starts.item(pair) + int(rng.random() * self._matches.item(pair))
        row = self._row_ends.searchsorted(match, "right")
        reward = self._reward.item(row)
        if self._is_mean.item(row):
            reward = float(rng.random() < reward)
        return reward, self._cost.item(row)


def _sorted_columns(
    results: Iterable[tuple[Names, float, int | None, float | None]],
) -> tuple[list[Names], Ints, Floats, Floats, Floats]:
    """The pairs, then each row's pair, reward, count (0 if unknown) and cost (NaN if unknown).

    Sorting makes a replay independent of the order of rows.
    """
    seen: dict[Names, int] = {}
    arrivals, rewards, counts, costs = array("i"), array("d"), array("d"), array("d")
    for names, reward, count, cost in results:
        arrivals.append(seen.setdefault(names, len(seen)))
        rewards.append(reward)
        counts.append(count or 0)
        costs.append(np.nan if cost is None else cost)
    pairs = sorted(seen)
    pair_of = np.argsort([seen[pair] for pair in pairs])[np.asarray(arrivals)]
    columns = [np.asarray(column) for column in (counts, costs, rewards, pair_of)]
    order = np.lexsort(columns)
    for column in columns:
        column[:] = column[order]
    return pairs, pair_of, np.asarray(rewards), np.asarray(counts), np.asarray(costs)


def _complete_costs(costs: Floats, pair_of: Ints, weights: Floats) -> float:
    """Fill in unknown `costs`, raise tiny ones, and return the average pair's."""
    unknown = np.isnan(costs)
    costs[unknown] = 0
    costed = np.bincount(pair_of, weights * ~unknown)
    pair_costs = np.bincount(pair_of, weights * costs) / np.maximum(costed, 1)
    average = float(pair_costs[costed > 0].mean()) if costed.any() else 0.0
    costs[unknown] = np.where(costed > 0, pair_costs, average)[pair_of[unknown]]
    np.maximum(costs, average * _LEAST_COST_SHARE, out=costs)
    return average
