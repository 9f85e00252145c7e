"""The coordinator's CPU time at the paper's size, beside another release's. Load hardly moves it.

python -m benchmarks.coordinator --baseline /path/to/another/rcp-run
"""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks.scale import AGENTS, GAMES, INSTANT, measure, total
from tests.support.runs import TOY_FILE, names

STUDY = (
    *("--plugin", TOY_FILE.with_name("cases.py"), "--framework", "cases", *INSTANT),
    *names("--game", *GAMES),
    *names("--agent", *AGENTS),
)
# What is timed: the matches that it adds, and the workers whose results share a commit.
STEPS = {
    "Start, and play 35,000 matches, 512 to a commit": (35_000, 512),
    "Resume, and play 4,000, one to a commit": (4000, 1),
    "Resume, play one, and print the table": (1, 1),
}


@click.command(help=__doc__)
@click.option("--baseline", required=True)
def main(baseline):
    programs = {"ours": [sys.executable, "-P", "-m", "rcp_runner"], "theirs": [baseline]}
    print("| | CPU seconds | The baseline's | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:

        def row(label, arguments):
            ours, theirs = (
                measure(*program, *arguments(Path(scratch, name)))[2]
                for name, program in programs.items()
            )
            print(f"| {label} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True)

        for label, (more, workers) in STEPS.items():

            def arguments(folder, more=more, workers=workers):
                study, before = ((), total(folder)) if folder.exists() else (STUDY, 0)
                return (
                    *study,
                    "--campaign",
                    folder,
                    "--matches",
                    before + more,
                    "--workers",
                    workers,
                )

            row(label, arguments)
        row("`status`", lambda folder: ("status", folder))


if __name__ == "__main__":
    main()
