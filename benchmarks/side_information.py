"""What features and earlier tables save `pooled`, and whether its chances stay true.

    python -m benchmarks.side_information DATA [--only TEXT] [--runs 3]

Replays start from nothing. Misleading side information is the features shuffled among the games,
and the earlier table turned upside down.
"""

import time
from pathlib import Path

import click
import numpy as np

from benchmarks.calibration import Counts, check
from benchmarks.tables import featured_means, ludii_side, real_table, table_of
from rcp_runner.replay.trial import Protocol, replay_run
from rcp_runner.stats.side import SideInformation

CHECKED = (4, 19, 49)  # Of the 50 checkpoints.


def cases(data):
    """Each one's title, table, matches, features and earlier table."""
    ludii = real_table(data, "ludii-heuristics")
    yield "ludii-heuristics", ludii, 50_000, *ludii_side(data, ludii)
    gvgai = real_table(data, "gvgai")
    # The table has no features, so a game's are what its name says, which is next to nothing.
    names = {game: {"initial": game[0], "letters": len(game)} for game in gvgai.agents}
    yield "gvgai", gvgai, 15_000, names, rough_copy(gvgai)
    means, features = featured_means(0)
    yield "simulated", table_of(means), 5_000, features, rough_copy(table_of(means))


def rough_copy(table):
    """Five matches of each pair, under conditions that move its mean by about 0.15."""
    rng, copy = np.random.default_rng(0), {}
    means = rng.binomial(5, rng.normal(table.means, 0.15).clip(0, 1)) / 5
    for (game, agent), mean in zip(table.pairs, means, strict=True):
        copy.setdefault(game, {})[agent] = mean
    return copy


def sides(features, earlier):
    others = np.random.default_rng(0).permutation(list(features))
    shuffled = {game: features[other] for game, other in zip(features, others, strict=True)}
    upside_down = {game: {a: 1 - mean for a, mean in row.items()} for game, row in earlier.items()}
    return {
        "nothing": SideInformation(),
        "features": SideInformation(features),
        "both": SideInformation(features, [earlier]),
        "misleading": SideInformation(shuffled, [upside_down]),
    }


def replay(table, matches, run):
    """The regret averaged over a run, and its chances at a tenth, two fifths and the end."""
    regrets, counts = [], []
    for point in replay_run(table, "pooled", Protocol(matches, free_match=False), run):
        if len(regrets) in CHECKED:
            counts.append(check(point.allocator, table.means))
        regrets.append(point.regret)
    return np.mean(regrets), counts


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", default="", help="Run the rows whose `table, given` has this.")
@click.option("--runs", type=click.IntRange(1), default=3)
def main(data, only, runs):
    print("| Table, given | Regret of each run | Mean | Stated / right ||| Right, at 0.95 | ms |")
    print("|---" + "|--:" * 7 + "|")
    for title, table, matches, features, earlier in cases(data):
        for given, table.side in sides(features, earlier).items():
            if only not in f"{title}, {given}":
                continue
            started = time.process_time()
            regrets, counts = zip(
                *(replay(table, matches, run) for run in range(runs)), strict=True
            )
            each = (time.process_time() - started) / runs / matches
            totals = list(map(Counts.total, zip(*counts, strict=True)))
            cells = [" ".join(f"{regret:.4f}" for regret in regrets), f"{np.mean(regrets):.4f}"]
            cells += [*map(Counts.chances, totals), Counts.total(totals).sure_picks()]
            print(f"| {title}, {given} | {' | '.join(cells)} | {1000 * each:.2f} |", flush=True)


if __name__ == "__main__":
    main()
