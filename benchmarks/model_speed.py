"""The CPU time and memory of `pooled`, with and without 500 features of every game.

    python -m benchmarks.model_speed [--steps 10000]

Every pair starts with one match. The first ask, which waits for a whole fit, is shown apart.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import click
import numpy as np

from rcp_runner import make_allocator

AGENTS, FEATURES = 30, 500


def measure(games, features, steps):
    rng = np.random.default_rng(0)
    values = rng.random((games, FEATURES))
    means = 0.5 + 0.4 * np.sin(6 * values[:, :AGENTS])
    names = [f"feature {number}" for number in range(features)]
    described = {
        str(g): dict(zip(names, row.tolist(), strict=False)) for g, row in enumerate(values)
    }
    pairs = {game: list(map(str, range(AGENTS))) for game in described}
    allocator = make_allocator("pooled", pairs, 0, features=described if features else None)

    def play(game, agent):
        allocator.tell(game, agent, float(rng.random() < means[int(game), int(agent)]))

    for pair in allocator.tallies.pairs:
        play(*pair)
    times = [time.process_time()]
    for _ in range(1 + steps):
        play(*allocator.ask())
        times.append(time.process_time())
    first, *rest = np.diff(times)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    mean, longest = 1e3 * np.mean(rest), 1e3 * max(rest)
    return f"{first:.1f} s | {mean:.2f} ms | {longest:.0f} ms | {megabytes:.0f} MB"


@click.command(help=__doc__)
@click.option("--steps", default=10_000, help="At 1,000 games, 6,500 or more take in a refit.")
def main(steps):
    print("| Games | Features | First ask | Mean decision | Longest | Memory |")
    print("|--:" * 6 + "|")
    for games, features in ((1000, 0), (1000, FEATURES), (10_000, FEATURES)):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            row = fresh.submit(measure, games, features, steps).result()
        print(f"| {games:,} | {features} | {row} |", flush=True)


if __name__ == "__main__":
    main()
