"""Play our information-set MCTS against random play, and against the engine's own.

python -m benchmarks.openspiel_ismcts
"""

import math
from statistics import fmean, stdev

import pyspiel

from rcp_adapters.openspiel import OpenSpiel
from rcp_runner import Match

SIMULATIONS = 50
NATIVE = "benchmarks.openspiel_ismcts.native"
PAIRINGS = [
    ("kuhn_poker", "random", 1000),
    ("kuhn_poker", NATIVE, 1000),
    ("leduc_poker", "random", 500),
    ("leduc_poker", NATIVE, 500),
    ("goofspiel(num_cards=6)", "random", 100),
    ("oshi_zumo(coins=15)", "random", 100),
]


def native(game: pyspiel.Game, player: int, seed: int) -> pyspiel.Bot:
    """The engine's bot, with our default exploration scaled to the game's whole range."""
    exploration = 0.7 * (game.max_utility() - game.min_utility())
    return pyspiel.ISMCTSBot(
        seed,
        pyspiel.RandomRolloutEvaluator(1, seed),
        exploration,
        SIMULATIONS,
        final_policy_type=pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT,
    )


def main() -> None:
    adapter, agent = OpenSpiel(OpenSpiel.Settings()), f"ismcts:simulations={SIMULATIONS}"
    adapter.start_tournament()
    print("| Game | Opponent | Matches | Mean return | Standard error |\n|---|---|---|---|---|")
    for game, opponent, seeds in PAIRINGS:
        scores = [
            fmean(
                adapter.play(Match(game, agent, n, n, opponent, seat)).details["score"]
                for seat in (0, 1)
            )
            for n in range(seeds)
        ]
        error = stdev(scores) / math.sqrt(seeds)
        name = opponent.rpartition(".")[2]
        print(f"| `{game}` | {name} | {2 * seeds:,} | {fmean(scores):+.2f} | {error:.2f} |")


if __name__ == "__main__":
    main()
