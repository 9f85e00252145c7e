"""Time a tournament's decisions at 1,000 games and 72 agents, and measure memory.

    python -m benchmarks.tournament_speed

A decision is an ask, the reservation of its return match and both tells. Times are CPU time from
nothing, with every fit included. `pooled` outside tournaments, on as many pairs, is the yardstick
for the machine. Each allocator runs in a fresh process, whose peak memory is shown.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import click
import numpy as np
from scipy.special import expit

from rcp_runner import make_allocator

GAMES, AGENTS = 1_000, 72


def time_allocator(spec, tournament, decisions):
    """Each decision's seconds, and peak megabytes."""
    rng = np.random.default_rng(0)
    usual = rng.normal(0, 0.8, AGENTS)
    strengths = {str(game): usual + rng.normal(0, 0.6, AGENTS) for game in range(GAMES)}
    agents = [str(agent) for agent in range(AGENTS)]
    allocator = make_allocator(spec, dict.fromkeys(strengths, agents), 0, tournament=tournament)
    clock = [time.process_time()]
    for _ in range(decisions):
        game, *sides = allocator.ask()
        if tournament:
            allocator.reserve(game, *sides)
        for seated in [sides, sides[::-1]][: len(sides)]:
            lead = strengths[game][list(map(int, seated))] @ [1, -1][: len(sides)]
            allocator.tell(game, *seated, rng.random() < expit(lead), rng.lognormal())
        allocator.finished()
        clock.append(time.process_time())
    return np.diff(clock), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


@click.command(help=__doc__)
@click.option(
    "--allocator", "specs", multiple=True, default=("uniform", "pooled-cost", "confident")
)
@click.option("--decisions", default=6_000)
def main(specs, decisions):
    print("| Allocator | ms a decision | The first, ms | Slowest other, ms | MB |")
    print("|---" + "|--:" * 4 + "|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for spec, tournament in [("pooled", False), *((spec, True) for spec in specs)]:
            seconds, memory = pool.submit(time_allocator, spec, tournament, decisions).result()
            ms, name = 1000 * seconds, f"`{spec}`{'' if tournament else ', no tournament'}"
            print(
                f"| {name} | {ms.mean():.2f} | {ms[0]:.0f} | {ms[1:].max():.0f} | {memory:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
