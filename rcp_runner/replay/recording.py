"""Recorded results, held so that matches can be drawn from them."""

from array import array
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from rcp_runner.allocation.tallies import TIE
from rcp_runner.campaign.reader import CampaignReader
from rcp_runner.errors import SetupError
from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.reader import open_table

Record = tuple[str, str, float, int | None, float | None]
"""Game, agent, reward, count and cost. Unless the count is 1, the reward is a mean."""

EXAMPLE = Path(__file__).with_name("openspiel-demo.csv")

# Free matches would let a run with a budget in cost go on for ever.
_LEAST_COST_SHARE = 1e-3


class Recording:
    """Pairs are numbered in the order of their names, so the order of games does not matter."""

    def __init__(self, records: Iterable[Record], shape: str = "records") -> None:
        self.shape = shape
        seen: dict[tuple[str, str], int] = {}
        columns = array("d")
        for game, agent, reward, count, cost in records:
            pair = seen.setdefault((game, agent), len(seen))
            columns.extend((pair, reward, count or 0, np.nan if cost is None else cost))
        self.pairs = sorted(seen)
        self.numbers = {pair: number for number, pair in enumerate(self.pairs)}
        self.agents: dict[str, list[str]] = {}
        """Each game's agents."""
        for game, agent in self.pairs:
            self.agents.setdefault(game, []).append(agent)
        sizes = [len(agents) for agents in self.agents.values()]
        self.game_of = np.repeat(np.arange(len(sizes)), sizes)

        rows = np.frombuffer(columns).reshape(-1, 4)
        pair_of = np.array([self.numbers[pair] for pair in seen])[rows[:, 0].astype(np.intp)]
        # Sorting by value too makes a replay independent of the order of rows.
        order = np.lexsort((rows[:, 3], rows[:, 1], pair_of))
        pair_of = pair_of[order]
        self._reward, counts, self._cost = (rows[order, column] for column in (1, 2, 3))
        self._is_mean = counts != 1
        weights = np.maximum(counts, 1)
        self._row_ends = weights.cumsum()
        self._matches = np.bincount(pair_of, weights)
        self._starts = self._matches.cumsum() - self._matches
        self.means = np.bincount(pair_of, weights * self._reward) / self._matches
        self.is_noiseless = len(rows) == len(self.pairs) and not self._is_mean.any()
        """Whether each pair has a single match, so that every draw repeats it."""

        known = ~np.isnan(self._cost)
        costed = np.bincount(pair_of, weights * known)
        spent = np.bincount(pair_of, weights * np.nan_to_num(self._cost))
        costs = spent / np.maximum(costed, 1)
        self.mean_cost = float(costs[costed > 0].mean()) if known.any() else 0.0
        """The cost of a match of the average pair; 0 if there are no costs."""
        self._cost[~known] = np.where(costed > 0, costs, self.mean_cost)[pair_of[~known]]
        self._cost = np.maximum(self._cost, self.mean_cost * _LEAST_COST_SHARE)

        best = np.maximum.reduceat(self.means, np.cumsum(sizes) - sizes)
        gaps = best[self.game_of] - self.means
        self._gaps = np.where(gaps > TIE, gaps, 0.0)

    def draw(self, pair: int, rng: np.random.Generator) -> tuple[float, float]:
        """One match's reward and cost, with replacement. A mean is drawn as a win or a loss."""
        match = self._starts.item(pair) + int(rng.random() * self._matches.item(pair))
        row = self._row_ends.searchsorted(match, "right")
        reward = self._reward.item(row)
        if self._is_mean.item(row):
            reward = float(rng.random() < reward)
        return reward, self._cost.item(row)

    def judge(self, best: Mapping[str, str]) -> tuple[float, float]:
        """The simple regret and the probability of error of these recommendations.

        A game without one counts as if its agent were picked at random.
        """
        chosen = np.array([self.numbers[pair] for pair in best.items()], np.intp)
        chance = 1 / np.bincount(self.game_of)
        chance[self.game_of[chosen]] = 0
        weights = chance[self.game_of]
        weights[chosen] = 1
        weights /= len(self.agents)
        return float((weights * self._gaps).sum()), float(weights[self._gaps > 0].sum())


def read_recording(path: Path, options: TableOptions | None = None) -> Recording:
    """Read a campaign's folder or a CSV file."""
    if not path.is_dir():
        with open_table(path, options) as table:
            return Recording((row[1:6] for row in table), table.shape)
    with CampaignReader(path) as campaign:
        if not any(pair.matches for pair in campaign.pairs()):
            raise SetupError(f"The campaign {path} has no results to replay yet.")
        records = ((m.game, m.agent, m.reward, m.count, m.cost) for m in campaign.matches())
        return Recording(records, "a campaign")
