"""Play one match of each of many games in a real worker, and print every one that does not score.

    python -m benchmarks.engine_survey ludii --sample 100 --set move_seconds=0.01 --set max_turns=30
    python -m benchmarks.engine_survey gvgai --agent simpleRandom

Each game gets one agent, drawn from the default or named ones that can play it.
"""

import argparse
import json
import random
import time
from collections import Counter

from rcp_runner import RcpError, WorkerSpec
from rcp_runner.workers.worker import Worker


def survey(worker: Worker, game: str, agents: list[str], number: int, draw: random.Random) -> str:
    """Play `game` once, and name how it went."""
    able = worker.call("survey", game=game, agents=agents)
    if not able:
        print(f"{game}: no agent applies", flush=True)
        return "no agent applies"
    agent = draw.choice(able)
    try:
        played = worker.call("play", game=game, agent=agent, seed=number, number=number)
    except RcpError as error:
        raise RcpError(f"{agent}: {error}") from None
    details = json.loads(played["details"] or "{}")
    if played["forfeit"]:
        print(f"{game}: {agent} forfeited: {details}", flush=True)
        return "forfeit"
    return f"scored, ending with {details.get('end', details.get('status'))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("framework")
    parser.add_argument("--sample", type=int, help="how many games to draw; by default, all")
    parser.add_argument("--agent", action="append", default=[])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    spec = WorkerSpec(options.framework, dict(item.split("=", 1) for item in options.set))
    draw, tally, began = random.Random(options.seed), Counter[str](), time.monotonic()
    with Worker(spec, warm=False) as worker:
        games = worker.call("games")
        agents = worker.call("select", kind="agent", wanted=options.agent, known=[])
    games = draw.sample(games, options.sample or len(games))
    while games:
        with Worker(spec) as worker:
            while games and worker.idle:
                game = games.pop()
                try:
                    tally[survey(worker, game, agents, tally.total(), draw)] += 1
                except RcpError as error:
                    print(f"{game}: failed: {error}", flush=True)
                    tally["failed"] += 1
    print(f"{tally.total()} games in {time.monotonic() - began:.0f} s")
    for outcome, count in tally.most_common():
        print(f"{count:6} {outcome}")


if __name__ == "__main__":
    main()
