"""How far three estimates of the gain from picking per game lie from the truth.

    python -m benchmarks.portfolio_gain DATA

RCP plays simulated wins and losses on each table's means, and on a table of equal agents, where
there is nothing to gain. The truth is what its picks gain over the truly best single agent.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.tables import real_table
from rcp_runner import make_allocator
from rcp_runner.analysis.portfolio import portfolio_gain
from rcp_runner.analysis.status import read_status
from rcp_runner.tables.text import write_csv

MOST_GAMES = 108
MATCHES_A_PAIR = (3, 30)
FOLDS = 5


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=3)
def main(data, runs):
    truths = {name: first_means(real_table(data, name)) for name in ("gvgai", "ludii-heuristics")}
    truths["equal agents"] = {(f"g{g}", f"a{a}"): 0.5 for g in range(50) for a in range(10)}
    print("| table | matches a pair | truth | report | plain means | cross-validation |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, truth in truths.items():
        gains = np.mean([list(simulate(truth, seed)) for seed in range(runs)], axis=0)
        for matches, row in zip(MATCHES_A_PAIR, gains, strict=True):
            print(f"| {name} | {matches} | {' | '.join(f'{gain:.3f}' for gain in row)} |")


def first_means(recording):
    games = list(recording.agents)[:MOST_GAMES]
    means = zip(recording.pairs, recording.means, strict=True)
    return {pair: mean for pair, mean in means if pair[0] in games}


def simulate(truth, seed):
    rng, allocator = np.random.default_rng(seed), make_allocator("rcp", {}, seed)
    for game, agent in truth:
        allocator.add(game, [agent])
    tallies, means = allocator.tallies, np.array(list(truth.values()))
    counts, wins = np.zeros((2, FOLDS, len(truth)))
    for matches in MATCHES_A_PAIR:
        while tallies.matches < matches * len(truth):
            pair = allocator.ask()
            reward, number = float(rng.random() < truth[pair]), tallies.numbers[pair]
            allocator.tell(*pair, reward)
            fold = (int(tallies.count[number]) + number) % FOLDS
            counts[fold, number] += 1
            wins[fold, number] += reward
        picks = [tallies.numbers[pair] for pair in allocator.best().items()]
        true_gain = means[picks].mean() - as_matrix(tallies, means).mean(axis=0).max()
        gain = reported_gain(tallies)
        yield true_gain, gain.estimate, gain.plain, cross_validated(tallies, counts, wins, rng)


def reported_gain(tallies):
    """What the report says of these results, once they are imported."""
    with tempfile.TemporaryDirectory() as folder:
        table, campaign = Path(folder, "results.csv"), Path(folder, "campaign")
        rows = zip(tallies.pairs, tallies.mean.tolist(), tallies.count.tolist(), strict=True)
        with table.open("w", encoding="utf-8", newline="") as file:
            header = ["game", "agent", "mean", "matches"]
            write_csv(file, header, ((*pair, mean, int(count)) for pair, mean, count in rows))
        command = [sys.executable, "-m", "rcp_runner", "import", campaign, table]
        subprocess.run(command, check=True, capture_output=True)
        return portfolio_gain(read_status(campaign))


def cross_validated(tallies, counts, wins, rng):
    gains = []
    for count, won in zip(counts, wins, strict=True):
        with np.errstate(invalid="ignore"):
            seen = as_matrix(tallies, (tallies.total - won) / (tallies.count - count))
            unseen = as_matrix(tallies, won / count)
        picks = np.nan_to_num(seen + rng.random(seen.shape) * 1e-9).argmax(axis=1)
        single = np.nanmean(seen, axis=0).argmax()
        gains.append(np.nanmean(unseen[np.arange(len(picks)), picks] - unseen[:, single]))
    return np.mean(gains)


def as_matrix(tallies, values):
    """Games by agents, with a game's average in its gaps."""
    matrix = np.full((len(tallies.games), len(tallies.agents)), np.nan)
    matrix[tallies.game_of, tallies.agent_of] = values
    average = np.ma.masked_invalid(matrix).mean(axis=1, keepdims=True).filled(np.nan)
    return np.where(np.isnan(matrix), average, matrix)


if __name__ == "__main__":
    main()
