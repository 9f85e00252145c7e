"""Time one ask plus tell of each allocator against SMPyBandits' UCB, and measure memory.

    python -m benchmarks.allocator_speed --peer-python /path/to/venv/bin/python

SMPyBandits 0.9.7 needs scipy<1.14, so it gets an environment of its own. Without one, the only
baseline is RCP recomputed in full with numpy. Times are process CPU time, after one match of
every pair. Each allocator runs in a fresh process, whose peak memory is shown.

    python -m benchmarks.allocator_speed --against /path/to/other/venv/bin/python

compares this version with the one installed there instead, by the least of several turns each.
"""

import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np

from rcp_runner import make_allocator

GAMES, AGENTS = 1_085, 29
TURNS = 3
SPECS = ("rcp", "rcp:interval=kl-ucb", "rcp:interval=pac", "pooled", "pooled-cost")

PEER = """
import sys, time
import numpy as np
from SMPyBandits.Policies import UCB
arms, steps = map(int, sys.argv[1:])
rng = np.random.default_rng(0)
means = rng.beta(0.5, 0.5, arms)
policy = UCB(arms)
policy.startGame()
for arm in range(arms):
    policy.getReward(arm, float(rng.random() < means[arm]))
start = time.process_time()
for _ in range(steps):
    arm = policy.choice()
    policy.getReward(arm, float(rng.random() < means[arm]))
print((time.process_time() - start) / steps)
"""


def time_allocator(spec: str, games: int, steps: int) -> tuple[float, float]:
    """Seconds a step, and peak megabytes."""
    rng = np.random.default_rng(0)
    agents = {f"agent {number}": number for number in range(AGENTS)}
    means = {f"game {number}": rng.beta(0.5, 0.5, AGENTS) for number in range(games)}
    allocator = make_allocator(spec, dict.fromkeys(means, agents), 0, games * AGENTS + steps)

    def play(game: str, agent: str) -> None:
        allocator.tell(game, agent, float(rng.random() < means[game].item(agents[agent])), 1.0)

    for game in means:
        for agent in agents:
            play(game, agent)
    play(*allocator.ask())
    start = time.process_time()
    for _ in range(steps):
        play(*allocator.ask())
    seconds = (time.process_time() - start) / steps
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def time_full_recomputation(steps: int) -> float:
    from rcp_runner.stats.intervals import wilson  # Private, so another version may lack it.

    rng = np.random.default_rng(0)
    means = rng.beta(0.5, 0.5, (GAMES, AGENTS))
    count, total = np.ones(means.shape), (rng.random(means.shape) < means).astype(float)
    start = time.process_time()
    for _ in range(steps):
        mean = total / count
        lower, upper = wilson(mean, count)
        best = mean.max(axis=1, keepdims=True)
        pair = np.where(mean == best, best - lower, upper - best).argmax()
        count.flat[pair] += 1
        total.flat[pair] += rng.random() < means.flat[pair]
    return (time.process_time() - start) / steps


def time_peer(python: str, steps: int) -> float:
    command = [python, "-c", PEER, str(GAMES * AGENTS), str(steps)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(output.split()[-1])


def compare_versions(other_python: str, specs: tuple[str, ...], steps: int) -> None:
    print("| Allocator | µs a step | in the other version | ratio |\n|---|--:|--:|--:|")
    for spec in specs:
        # Isolated, so that each Python imports the version that it has installed.
        code = (
            f"import runpy; timer = runpy.run_path({str(Path(__file__))!r})['time_allocator']; "
            f"print(timer({spec!r}, {GAMES}, {steps})[0])"
        )
        turns = [
            [
                float(subprocess.check_output([one, "-Ic", code]))
                for one in (sys.executable, other_python)
            ]
            for _ in range(TURNS)
        ]
        ours, theirs = np.min(turns, axis=0) * 1e6
        print(f"| `{spec}` | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f} |", flush=True)


@click.command(help=__doc__)
@click.option("--peer-python", help="A Python that can import SMPyBandits.")
@click.option("--against", help="A Python with another version of rcp-runner.")
@click.option("--allocator", "specs", multiple=True, default=SPECS)
@click.option("--steps", default=50_000)
def main(peer_python: str | None, against: str | None, specs: tuple[str, ...], steps: int) -> None:
    if against:
        compare_versions(against, specs, steps)
        return
    baseline = time_full_recomputation(steps // 25)
    print(f"Full numpy recomputation: {baseline * 1e6:.0f} µs a step")
    if peer_python:
        baseline = time_peer(peer_python, steps // 5)
        print(f"SMPyBandits UCB, the baseline: {baseline * 1e6:.0f} µs a step")
    print("\n| Allocator | µs a step | of baseline | µs at 10x games | growth | MB at 10x |")
    print("|---" * 6 + "|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for spec in specs:
            small, _ = pool.submit(time_allocator, spec, GAMES, steps).result()
            large, memory = pool.submit(time_allocator, spec, 10 * GAMES, steps).result()
            print(
                f"| `{spec}` | {small * 1e6:.0f} | {small / baseline:.2f} | {large * 1e6:.0f} "
                f"| {large / small:.2f} | {memory:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
