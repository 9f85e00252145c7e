"""Forecast the rest of a campaign from a quarter of the way, and compare with what it took.

    python -m benchmarks.forecasts DATA [--only small|large] [--runs N]

DATA is a folder with gvgai.csv and ludii-heuristics.csv: see docs/evidence/benchmarks.md.
"""

import time
from pathlib import Path

import click
import numpy as np

from benchmarks.goals import part_of
from benchmarks.tables import real_table
from rcp_runner import Tally, make_allocator
from rcp_runner.contracts.judgement import judge
from rcp_runner.contracts.registry import Registry
from rcp_runner.replay.forecast import forecast
from rcp_runner.replay.trend import matches_to_target

QUICK = 0.3
# The allocator, the goal and the target for regret.
SMALL = (
    ("pooled", "best", 0.008),
    ("uniform", "best", 0.008),
    ("pooled", "top:3", 0.008),
    ("confident:epsilon=0.15", "best", None),
)
LARGE = (("gvgai", "pooled", 0.015), ("ludii-heuristics", "rcp", 0.05))


def campaign(table, spec, goal, target, seed):
    """Play to the end. Returns the matches, pairs' counts and totals at each look, and regrets."""
    rng = np.random.default_rng(seed)
    allocator = make_allocator(spec, table.agents, seed, goal=goal)
    tallies, looks, history = allocator.tallies, {}, []
    next_look = len(table.pairs) // 4
    while not allocator.finished():
        pair = allocator.ask()
        number = table.numbers[pair]
        # To be quick, `confident` plays 3% of a pair's matches so far at once.
        matches = 1 + int((target is None) * 0.03 * tallies.count.item(number))
        wins = float(rng.binomial(matches, table.means.item(number)))
        allocator.withdraw(*pair)
        allocator.load(*pair, Tally(matches, wins, wins))
        if tallies.matches >= next_look:
            looks[tallies.matches] = tallies.count.copy(), tallies.total.copy()
            next_look = 1.1 * tallies.matches
            if target:
                regret = judge(allocator, 0).mean_regret()
                history.append((tallies.matches, regret))
                if regret < target:
                    break
                next_look = tallies.matches * np.clip((regret / target) ** 0.5, 1.05, 1.4)
    return tallies.matches, looks, history


def trial(table, spec, goal, target, seed, allowance):
    """The truth; the full forecast and its CPU seconds; and the quick forecast's matches."""
    total, looks, history = campaign(table, spec, goal, target, seed)
    quarter = min(looks, key=lambda matches: abs(np.log(4 * matches / total)))
    allocator = make_allocator(spec, table.agents, seed, goal=goal)
    for pair, matches, wins in zip(table.pairs, *looks[quarter], strict=True):
        allocator.load(*pair, Tally(int(matches), wins, wins))
    started = time.process_time()
    full = forecast(allocator, spec, Registry(), regret=target, allowance=allowance)
    seconds = time.process_time() - started
    if target:
        so_far = [point for point in history if point[0] <= quarter]
        quick = matches_to_target(so_far, target, len(table.pairs))
    else:
        quick = forecast(allocator, spec, Registry(), allowance=QUICK).matches
    return total - quarter, full, seconds, quick


def report(name, spec, goal, target, trials):
    truths, fulls, seconds, quicks = zip(*trials, strict=True)

    def accuracy(forecasts):
        ratios = np.array(forecasts, float) / truths
        within = np.count_nonzero(abs(np.log(ratios)) <= np.log(1.5))
        return f"{np.nanmedian(ratios):.2f} | {within} of {len(trials)}"

    covered = sum(
        (full.matches_low or np.inf) <= truth <= (full.matches_high or np.inf)
        for truth, full in zip(truths, fulls, strict=True)
    )
    print(
        f"| {name} | `{spec}` | `{goal}` | {target or ''} | {np.median(truths):,.0f} "
        f"| {accuracy([full.matches for full in fulls])} | {covered} of {len(trials)} "
        f"| {max(seconds):.0f} | {accuracy(quicks)} |",
        flush=True,
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["small", "large"]))
@click.option("--runs", default=6, help="Of each small case; a large one gets a sixth as many.")
def main(data, only, runs):
    tables = {name: real_table(data, name) for name, _, _ in LARGE}
    print(
        "| Table | Allocator | Goal | Target | Matches left | Forecast / truth | Within 1.5 "
        "| In its range | Seconds | Quick / truth | Within 1.5 |"
    )
    print("|---" * 3 + "|--:" * 8 + "|")
    for case in SMALL if only != "large" else ():
        parts = [
            part_of(list(tables.values())[run % 2], run, games=40, agents=6) for run in range(runs)
        ]
        report("40 by 6", *case, [trial(part, *case, run, 4) for run, part in enumerate(parts)])
    for name, spec, target in LARGE if only != "small" else ():
        case = (spec, "best", target)
        report(name, *case, [trial(tables[name], *case, run, 30) for run in range(-(-runs // 6))])


if __name__ == "__main__":
    main()
