"""Print the mean reward of every default OpenSpiel pair as a Markdown table.

python -m benchmarks.openspiel_lineup --matches 600
"""

import time
from statistics import fmean

import click

from rcp_adapters.openspiel import OpenSpiel
from rcp_runner import Match


@click.command(help=__doc__)
@click.option("--matches", default=600, help="Matches for each pair.")
def main(matches: int) -> None:
    adapter = OpenSpiel(OpenSpiel.Settings())
    games, agents = adapter.default_games(), adapter.default_agents()
    print("| Game |", " | ".join(f"`{agent}`" for agent in agents), "|")
    print("|---" * (len(agents) + 1) + "|")
    start = time.process_time()
    for game in games:
        means = [
            fmean(adapter.play(Match(game, agent, seed=n, number=n)).reward for n in range(matches))
            for agent in agents
        ]
        cells = (f"**{mean:.2f}**" if mean == max(means) else f"{mean:.2f}" for mean in means)
        print(f"| `{game}` |", " | ".join(cells), "|", flush=True)
    rate = matches * len(games) * len(agents) / (time.process_time() - start)
    print(f"\n{rate:.0f} matches a CPU-second")


if __name__ == "__main__":
    main()
