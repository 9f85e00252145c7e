"""Rerun the RCP paper's comparison, print its tables as Markdown, and draw its figures.

    python -m benchmarks.paper_comparison DATA --images docs/images

DATA is a folder with gvgai.csv and ludii-heuristics.csv: see docs/evidence/benchmarks.md.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.tables import real_table
from rcp_runner.replay.comparison import Comparison, compare
from rcp_runner.replay.figures import save_figure
from rcp_runner.replay.results import summary
from rcp_runner.replay.trial import Protocol

TABLES = {"gvgai": "gvgai", "ludii": "ludii-heuristics"}
PAPER = (
    "rcp",
    "ucb-e",
    "gape",
    "gape-v",
    "uniform",
    "random",
    "anytime-halving",
    "sequential-halving",
    "successive-rejects",
)
RULES = ("rcp:ties=paper", "rcp:games=in-turn")
OTHERS = (
    "rcp:interval=jeffreys",
    "rcp:interval=clopper-pearson",
    "rcp:interval=agresti-coull",
    "rcp:interval=kl-ucb",
    "rcp:interval=pac",
    "rcp:alpha=0.2,tighten=1",
    "ucb1",
    "ucb1-tuned",
    "bayes-ucb",
)


def print_table(comparison: Comparison) -> None:
    print(f"\n| Allocator ({comparison.protocol.runs} runs) | Regret | Final regret | Error |")
    print("|---" * 4 + "|")
    for row in sorted(summary(comparison), key=lambda row: row["regret"]):
        cells = (
            f"{row[measure]:.{digits}f} ± {row[f'{measure}_sd']:.{digits}f}"
            for measure, digits in (("regret", 4), ("final_regret", 4), ("error", 3))
        )
        print(f"| `{row['allocator']}` |", " | ".join(cells), "|", flush=True)


def print_margins(comparison: Comparison) -> None:
    print()
    for spec in ("rcp", "rcp:ties=paper"):
        ours = comparison.runs[spec]
        for rival in ("uniform", "ucb-e", "rcp:games=in-turn"):
            theirs = comparison.runs[rival]
            print(
                f"- `{spec}` against `{rival}`: "
                f"regret {ours.regret.mean() / theirs.regret.mean() - 1:+.1%}, "
                f"error {ours.error.mean() / theirs.error.mean() - 1:+.1%}"
            )
    lowest = np.argmin([comparison.runs[spec].regret.mean(axis=0) for spec in PAPER], axis=0)
    print(f"- `rcp` has the lowest regret at {np.sum(lowest == 0)} of {len(lowest)} checkpoints")


def only(comparison: Comparison, *specs: str) -> Comparison:
    return replace(comparison, runs={spec: comparison.runs[spec] for spec in specs})


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--images", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", type=click.IntRange(2), default=10)
@click.option("--other-runs", type=click.IntRange(2), default=3, help="For the second table.")
@click.option("--workers", default=1)
def main(data: Path, images: Path | None, runs: int, other_runs: int, workers: int) -> None:
    for name, file in TABLES.items():
        recording = real_table(data, file)
        comparison = compare(recording, PAPER + RULES, Protocol(runs=runs), workers)
        print(f"\n## {file}.csv")
        print_table(comparison)
        print_margins(comparison)
        print_table(compare(recording, OTHERS, Protocol(runs=other_runs), workers))
        if images:
            for figure in ("regret", "error", "means"):
                save_figure(figure, only(comparison, *PAPER), images / f"paper-{name}-{figure}.png")
            shares = only(comparison, "rcp", "rcp:ties=paper", "uniform")
            save_figure("matches", shares, images / f"paper-{name}-matches.png")


if __name__ == "__main__":
    main()
