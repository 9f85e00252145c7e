"""Record a full round robin on OpenSpiel, as a table that `rcp-run replay` reads.

python -m benchmarks.openspiel_tournament --seeds 32 > benchmarks/data/openspiel-tournament.csv

A row holds the matches in which `agent` moved first, and `cost` is their mean CPU seconds.
"""

import csv
import sys
import time
from collections import Counter
from itertools import permutations

import click

from rcp_adapters.openspiel import OpenSpiel
from rcp_adapters.openspiel.adapter import DEFAULT_GAMES
from rcp_runner import Match

AGENTS = (
    "random",
    "mcts:simulations=10",
    "mcts:simulations=30",
    "mcts:simulations=30,exploration=0.3,solve=false",
    "mcts:simulations=10,rollouts=4",
    "alphabeta:depth=2",
    "alphabeta:depth=4",
    "alphabeta:depth=1,heuristic=material",
    "alphabeta:heuristic=material",
    "alphabeta:heuristic=-material",
    "alphabeta:heuristic=mobility",
    "alphabeta:heuristic=-mobility",
)


@click.command(help=__doc__)
@click.option("--seeds", default=32, help="Seeds for each pairing. Each is played from both seats.")
def main(seeds: int) -> None:
    adapter = OpenSpiel(OpenSpiel.Settings())
    adapter.start_tournament()
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["game", "agent", "opponent", "seat", "wins", "draws", "losses", "cost"])
    for game in DEFAULT_GAMES:
        for agent in AGENTS:  # Keeps the calibration of heuristics out of the costs.
            adapter.play(Match(game, agent, seed=0, number=0, opponent=agent, seat=0))
        for first, second in permutations(AGENTS, 2):
            start = time.process_time()
            rewards = Counter(
                adapter.play(Match(game, first, seed=n, number=n, opponent=second, seat=0)).reward
                for n in range(seeds)
            )
            cost = (time.process_time() - start) / seeds
            outcomes = [rewards[1], rewards[0.5], rewards[0]]
            assert sum(outcomes) == seeds
            table.writerow([game, first, second, 0, *outcomes, f"{cost:.3g}"])


if __name__ == "__main__":
    main()
