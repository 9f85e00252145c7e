"""Counts the matches that --until-regret takes on sound campaigns, beside another release's.

python -m benchmarks.sound_campaigns --baseline /path/to/another/rcp-run [--runs 3]
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import click

from tests.support.runs import TOY_FILE, count, names

FRAMEWORK = ("--plugin", TOY_FILE.with_name("cases.py"), "--framework", "cases", "--workers", 1)
# The games, each agent's mean in all of them, and the target.
STUDIES = ((30, (0.1, 0.2, 0.3, 0.4, 0.9), 0.02), (10, (0.3, 0.5, 0.55, 0.6, 0.7), 0.02))


def matches_taken(program, games, means, target, allocator, seed):
    study = [
        *names("--game", *(f"g{number}" for number in range(games))),
        *names("--agent", *(f"p{mean}" for mean in means)),
        *("--until-regret", target, "--allocator", allocator, "--seed", seed),
    ]
    with tempfile.TemporaryDirectory() as folder:
        command = list(map(str, [*program, *FRAMEWORK, *study]))
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return count(Path(folder, "cases"))


@click.command(help=__doc__)
@click.option("--baseline", required=True)
@click.option("--runs", default=3)
def main(baseline, runs):
    print("| Games | Agents' means | Target | Allocator | Matches | The baseline's | Ratio |")
    print("|--:|---|--:|---|--:|--:|--:|")
    for games, means, target in STUDIES:
        for allocator in ("rcp", "pooled"):
            ours, theirs = (
                fmean(
                    matches_taken(program, games, means, target, allocator, n) for n in range(runs)
                )
                for program in ([sys.executable, "-P", "-m", "rcp_runner"], [baseline])
            )
            print(
                f"| {games} | {', '.join(map(str, means))} | {target} | `{allocator}` "
                f"| {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
