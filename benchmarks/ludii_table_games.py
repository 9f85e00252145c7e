"""Choose the games of configs/ludii-table.yaml, by the rule in docs/evidence/ludii-table.md.

    LUDII_JAR=Ludii.jar python -m benchmarks.ludii_table_games

It looks at the lengths and the costs of matches, and never at a reward.
"""

import statistics
import time
from pathlib import Path

import yaml

from rcp_adapters.ludii.adapter import Ludii, LudiiSettings
from rcp_runner import Match, RcpError

CONFIG = Path(__file__).parent.parent / "configs/ludii-table.yaml"
GAMES = 40
CATEGORIES = ("board/space", "experimental", "math")
KIND = {"players": 2, "hidden_information": False, "simultaneous": False}
FEWEST_MOVES, MOST_MOVES, CAP = 10, 40, 80
RANDOM_MATCHES, TIMED_MATCHES = 10, 3
HOPELESS_SECONDS = 0.2
PILOT = "Flat MC:iterations=5"
"""It searches in the calling thread, whose clock leaves out Java's compilers."""


def moves_in_self_play(ludii: Ludii, game: str, agent: str, seed: int) -> int:
    match = Match(game, agent, seed=seed, number=seed, opponent=agent, seat=0)
    return int(ludii.play(match).details["moves"])


def is_eligible(ludii: Ludii, game: str, agents: list[str]) -> bool:
    if not str(ludii.quick_features(game)["category"]).startswith(CATEGORIES):
        return False
    if not KIND.items() <= ludii.game_features(game).items():
        return False
    if not all(ludii.can_play(game, agent) for agent in agents):
        return False
    lengths, began = [], time.thread_time()
    for seed in range(RANDOM_MATCHES):
        lengths.append(moves_in_self_play(ludii, game, "Random", seed))
        if lengths[-1] >= CAP or sum(lengths) > MOST_MOVES * RANDOM_MATCHES:
            return False
        if time.thread_time() - began > HOPELESS_SECONDS:
            return False
    return statistics.mean(lengths) >= FEWEST_MOVES


def pilot_seconds(ludii: Ludii, game: str) -> float:
    seconds = []
    for seed in range(TIMED_MATCHES):
        before = time.thread_time()
        moves_in_self_play(ludii, game, PILOT, seed)
        seconds.append(time.thread_time() - before)
    return statistics.median(seconds)


def main() -> None:
    agents = yaml.safe_load(CONFIG.read_text())["agents"]
    ludii = Ludii(LudiiSettings(max_moves=CAP, heap_mb=1500))
    ludii.start_tournament()
    ludii.warm_up()
    seconds = {}
    for game in ludii.games():
        try:
            if is_eligible(ludii, game, agents):
                seconds[game] = pilot_seconds(ludii, game)
                print(f"# {game}: {seconds[game]:.4f} s", flush=True)
        except RcpError as error:
            print(f"# {game} failed: {str(error).splitlines()[0]}", flush=True)
    quickest = sorted(seconds, key=seconds.__getitem__)[:GAMES]
    print(yaml.safe_dump({"games": sorted(quickest)}, allow_unicode=True))


if __name__ == "__main__":
    main()
