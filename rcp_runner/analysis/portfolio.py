"""How the agents do overall, and what picking one for each game gains over the best of them.

A game's highest mean flatters its agent, and an allocator drops an agent after bad luck, so plain
means overstate the gain. Cross-validation cannot mend that: where the allocator has chosen the
matches, those held out are not independent of the rest. Posterior means are immune to both, as
far as the model fits. benchmarks/portfolio_gain.py measures all three.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from rcp_runner.analysis.standings import Standing
from rcp_runner.stats.model.posterior import batches, fit, one_thread
from rcp_runner.stats.tallies import Floats, Tallies
from rcp_runner.store.reader import PairRow


class AgentRecord(NamedTuple):
    name: str
    wins: Counter[str]
    """The games where it is recommended, by verdict."""
    estimate: float | None
    """Its modelled mean over the judged games. An average agent plays those that it cannot."""
    games: int
    matches: int
    forfeits: int
    mean_cost: float | None


class Gain(NamedTuple):
    games: int
    single_agent: str
    single: float
    picked: float
    plain: float
    """The gain by plain means, bias included."""

    @property
    def estimate(self) -> float:
        """From the figures as they are shown, so that the three agree."""
        return round(self.picked, 3) - round(self.single, 3)


class Portfolio(NamedTuple):
    agents: list[AgentRecord]
    """Most games won first."""
    gain: Gain | None
    """None where there is no choice to make, or too little to go on."""


def judge(rows: list[PairRow], standings: list[Standing]) -> Portfolio:
    picks = {standing.game: standing.best.agent for standing in standings if standing.best}
    tallies = _tallies([row for row in rows if row.counts and row.game in picks])
    estimates: dict[str, float] = {}
    gain = None
    if tallies.matches and tallies.matches >= len(tallies.pairs):
        means = _posterior_means(tallies)
        overall = _overall(tallies, means, tallies.active.astype(float))
        estimates = dict(zip(tallies.agents, overall.tolist(), strict=True))
        if len(picks) > 1 and len(estimates) > 1:
            picked = [tallies.numbers[pair] for pair in picks.items() if pair in tallies.numbers]
            single = max(estimates, key=estimates.__getitem__)
            gain = Gain(
                *(len(picks), single, estimates[single], float(means[picked].mean())),
                _plain_gain(tallies),
            )
    return Portfolio(_records(rows, standings, estimates), gain)


def _tallies(rows: list[PairRow]) -> Tallies:
    by_game: dict[str, list[PairRow]] = {}
    for row in rows:
        by_game.setdefault(row.game, []).append(row)
    tallies = Tallies()
    for game, pairs in by_game.items():
        tallies.add(game, [row.agent for row in pairs])
        for row in pairs:
            tallies.record(tallies.numbers[game, row.agent], row.tally)
    return tallies


def _posterior_means(tallies: Tallies) -> Floats:
    means = np.zeros(len(tallies.pairs))
    with one_thread():
        model = fit(tallies)
        for games in batches(tallies):
            posterior = model.posterior(tallies, games)
            means[posterior.evidence.pairs] = posterior.mean
    return means


def _overall(tallies: Tallies, means: Floats, known: Floats) -> Floats:
    """Each agent's mean over the games, with a game's average wherever its own is not `known`."""
    sizes = np.bincount(tallies.game_of, known)
    usual = np.bincount(tallies.game_of, means * known) / np.maximum(sizes, 1)
    leads = np.bincount(tallies.agent_of, (means - usual[tallies.game_of]) * known)
    overall: Floats = (usual.sum() + leads) / np.count_nonzero(sizes)
    return overall


def _plain_gain(tallies: Tallies) -> float:
    played = tallies.count > 0
    highest = [tallies.mean[pairs].max() for pairs in tallies.members if played[pairs].any()]
    return float(np.mean(highest) - _overall(tallies, tallies.mean, played.astype(float)).max())


def _records(
    rows: list[PairRow], standings: list[Standing], estimates: dict[str, float]
) -> list[AgentRecord]:
    wins = {pair.agent: Counter[str]() for standing in standings for pair in standing.agents}
    for standing in standings:
        if standing.best:
            wins[standing.best.agent][standing.verdict] += 1
    played: dict[str, list[PairRow]] = {name: [] for name in wins}
    for row in rows:
        if row.matches:
            played[row.agent].append(row)

    def record(name: str, pairs: list[PairRow]) -> AgentRecord:
        costed = sum(pair.costed for pair in pairs)
        return AgentRecord(
            *(name, wins[name], estimates.get(name), len(pairs)),
            *(sum(pair.matches for pair in pairs), sum(pair.forfeits for pair in pairs)),
            sum(pair.cost_total for pair in pairs) / costed if costed else None,
        )

    records = [record(name, pairs) for name, pairs in played.items()]
    return sorted(records, key=lambda r: (-r.wins.total(), -(r.estimate or 0), r.name))
