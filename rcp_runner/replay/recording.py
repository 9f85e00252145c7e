"""Recorded results, held so that matches can be drawn from them."""

from array import array
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from rcp_runner.contracts.allocator_base import AllocatorBase
from rcp_runner.contracts.judgement import judge_draws
from rcp_runner.stats.draws import Draws
from rcp_runner.stats.side import SideInformation
from rcp_runner.stats.tallies import TIE, Floats, Ints
from rcp_runner.store.reader import CampaignReader
from rcp_runner.support.errors import SetupError
from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.reader import open_table

Record = tuple[str, str, float, int | None, float | None]
"""Game, agent, reward, count and cost. Unless the count is 1, the reward is a mean."""

EXAMPLE = Path(__file__).with_name("openspiel-demo.csv")

# Free matches would let a run with a budget in cost go on for ever.
_LEAST_COST_SHARE = 1e-3


class Recording:
    """Pairs are numbered in the order of their names."""

    def __init__(
        self,
        records: Iterable[Record],
    ) -> None:
        self.description: list[str] = []
        """Lines that say how it was read."""
        self.side = SideInformation()
        self.pairs, pair_of, self._reward, counts, self._cost = _sorted_columns(records)
        self.numbers = {pair: number for number, pair in enumerate(self.pairs)}
        self.agents: dict[str, list[str]] = {}
        """Each game's agents."""
        for game, agent in self.pairs:
            self.agents.setdefault(game, []).append(agent)

        self._is_mean = counts != 1
        self.is_noiseless = len(counts) == len(self.pairs) and not self._is_mean.any()
        """Whether each pair has a single match, so that every draw repeats it."""
        weights = np.maximum(counts, 1, out=counts)
        self._matches = np.bincount(pair_of, weights)
        self.means = np.bincount(pair_of, weights * self._reward) / self._matches
        self.mean_cost = _complete_costs(self._cost, pair_of, weights)
        """The cost of a match of the average pair; 0 if there are no costs."""
        self._starts = self._matches.cumsum() - self._matches
        self._row_ends = weights.cumsum()

        sizes = [len(agents) for agents in self.agents.values()]
        self.game_of = np.repeat(np.arange(len(sizes)), sizes)
        gaps = np.maximum.reduceat(self.means, np.cumsum(sizes) - sizes)[self.game_of] - self.means
        self._gaps = np.where(gaps > TIE, gaps, 0.0)

    def draw(self, pair: int, rng: np.random.Generator) -> tuple[float, float]:
        """One match's reward and cost, with replacement. A mean is drawn as a win or a loss."""
        match = self._starts.item(pair) + int(rng.random() * self._matches.item(pair))
        row = self._row_ends.searchsorted(match, "right")
        reward = self._reward.item(row)
        if self._is_mean.item(row):
            reward = float(rng.random() < reward)
        return reward, self._cost.item(row)

    def judge_answer(self, allocator: AllocatorBase) -> tuple[float, float]:
        """The loss and the error of the answer of an allocator that was made over `agents`."""
        if allocator.goal.kind == "best":
            return self.judge(allocator.best())
        truth = Draws(
            pairs=np.arange(len(self.pairs)),
            game=self.game_of,
            starts=np.flatnonzero(np.diff(self.game_of, prepend=-1)),
            mean=self.means,
            samples=self.means[:, None],
        )
        chosen = allocator.answer_mask()
        judged = judge_draws(allocator.goal, allocator.tallies, [truth], TIE, chosen)
        return float(judged.regret.mean()), 1 - float(judged.chance.mean())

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
            recording = Recording(row[1:6] for row in table)
            recording.description = table.summary()
            return recording
    with CampaignReader(path) as campaign:
        if not any(pair.matches for pair in campaign.pairs()):
            raise SetupError(f"The campaign {path} has no results to replay yet.")
        records = ((m.game, m.agent, m.reward, m.count, m.cost) for m in campaign.matches())
        return Recording(records)


def _sorted_columns(
    records: Iterable[Record],
) -> tuple[list[tuple[str, str]], Ints, Floats, Floats, Floats]:
    """The pairs, then each row's pair, reward, count (0 if unknown) and cost (NaN if unknown).

    Sorting makes a replay independent of the order of rows.
    """
    seen: dict[tuple[str, str], int] = {}
    arrivals, rewards, counts, costs = array("i"), array("d"), array("d"), array("d")
    for game, agent, reward, count, cost in records:
        arrivals.append(seen.setdefault((game, agent), len(seen)))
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
