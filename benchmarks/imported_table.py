"""Times `status` and the report on a large imported table, beside another release's.

python -m benchmarks.imported_table [--pairs 100000] [--baseline /path/to/another/rcp-run]
"""

import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.scale import measure

AGENTS = 50


def write_table(path, pairs):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=(pairs // AGENTS, 3)) @ rng.normal(size=(3, AGENTS)) / 2
    wins = rng.binomial(20, 1 / (1 + np.exp(-log_odds)))
    rows = (f"g{game},a{agent},{won / 20},20\n" for (game, agent), won in np.ndenumerate(wins))
    path.write_text("game,agent,mean,matches\n" + "".join(rows))


@click.command(help=__doc__)
@click.option("--pairs", default=100_000)
@click.option("--baseline")
@click.option("--report/--no-report", default=True)
def main(pairs, baseline, report):
    programs = {"this": [sys.executable, "-P", "-m", "rcp_runner"]}
    programs |= {"baseline": [baseline]} if baseline else {}
    with tempfile.TemporaryDirectory() as name:
        write_table(table := Path(name, "table.csv"), pairs)
        for label, program in programs.items():
            measure(*program, "import", folder := Path(name, label), table)
            for command in ["status", "status", *["report"] * report]:
                _, megabytes, seconds = measure(*program, command, folder)
                click.echo(f"{label:9}{command:7}{seconds:7.1f} s of CPU {megabytes:6.0f} MB")


if __name__ == "__main__":
    main()
