"""Compare real Ludii matches through rcp-run with a bare warm loop and with a fresh JVM a match.

    LUDII_JAR=Ludii.jar python -m benchmarks.ludii_overhead

All three play Alpha-Beta against UCT at 0.5 s a move, on one core. Matches differ in length, so
each is judged by its wall time for each second spent in moves. The warm ones' start-up is left out.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

from rcp_runner.store.reader import CampaignReader

GAME, AGENT, MOVE_SECONDS = "Domineering", "MaterialPos", 0.5


class Timing(NamedTuple):
    matches: int
    wall: float
    moving: float

    @property
    def ratio(self) -> float:
        return self.wall / self.moving


def bare_ludii() -> Callable[[], float]:
    """Start Ludii with none of rcp-runner. The function plays a match and times its moves."""
    import jpype

    jpype.startJVM("-Xmx2048m", "-XX:+UseSerialGC", classpath=[os.environ["LUDII_JAR"]])
    java = jpype.JClass
    game = java("other.GameLoader").loadGameFromName(f"{GAME}.lud")
    game.setMaxTurns(500)

    def play() -> float:
        context = java("other.context.Context")(game, java("other.trial.Trial")(game))
        game.start(context)
        term = java("metadata.ai.heuristics.terms.Material")(None, jpype.JFloat(1), None, None)
        heuristics = java("metadata.ai.heuristics.Heuristics")(term)
        agents = [
            java("search.minimax.AlphaBetaSearch")(heuristics),
            java("search.mcts.MCTS").createUCT(),
        ]
        for seat, agent in enumerate(agents, 1):
            agent.initAI(game, seat)
        by_seat, moving = java("java.util.ArrayList")([None, *agents]), 0.0
        while not context.trial().over():
            before = time.perf_counter()
            context.model().startNewStep(context, by_seat, MOVE_SECONDS, -1, -1, 0.0)
            moving += time.perf_counter() - before
        for agent in agents:
            agent.closeAI()
        return moving

    return play


def timed(play: Callable[[], float], seconds: float) -> Timing:
    began, moving = time.perf_counter(), []
    while (wall := time.perf_counter() - began) < seconds:
        moving.append(play())
    return Timing(len(moving), wall, sum(moving))


def in_fresh_jvm() -> float:
    return float(subprocess.check_output([sys.executable, __file__, "--one-match"]))


def through_rcp_run(seconds: float) -> tuple[Timing, float]:
    """From the end of the first match to the end of the last, and the worker's share of the CPU."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--game", GAME, "--agent", AGENT, "--set", f"move_seconds={MOVE_SECONDS}"]
        options += ["--campaign", folder, "--workers", "1", "--time", f"{seconds}s"]
        command = [sys.executable, "-m", "rcp_runner", "--framework", "ludii", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with CampaignReader(Path(folder)) as reader:
            first, *rest = reader.matches()
    moving = sum(json.loads(row.details)["moving_seconds"] for row in rest)
    wall = rest[-1].finished - first.finished
    return Timing(len(rest), wall, moving), sum(row.cpu for row in rest) / wall


@click.command(help=__doc__)
@click.option("--seconds", default=50.0, help="Roughly how long each of the three plays.")
@click.option("--one-match", is_flag=True, hidden=True)
def main(seconds: float, one_match: bool) -> None:
    if one_match:
        print(bare_ludii()())
        return
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    fresh = timed(in_fresh_jvm, seconds)
    ours, share = through_rcp_run(seconds + 15)
    play = bare_ludii()
    play()
    cpu_before = time.process_time()
    bare = timed(play, seconds)
    bare_share = (time.process_time() - cpu_before) / bare.wall

    print(
        "| Played by | Matches | Wall s for each s of moves | Extra s a match |\n|---|---|---|---|"
    )
    for name, each in (("A bare warm loop", bare), ("rcp-run", ours), ("A fresh JVM", fresh)):
        extra = (each.wall - each.moving) / each.matches
        print(f"| {name} | {each.matches} | {each.ratio:.4f} | {extra:.3f} |")
    print(f"\nrcp-run takes {ours.ratio / bare.ratio - 1:+.2%} against the bare loop.")
    print(f"A fresh JVM a match takes {fresh.ratio / ours.ratio:.2f} times as long as rcp-run.")
    print(f"The JVM had {share:.1%} of the core in rcp-run, and {bare_share:.1%} in the bare loop.")


if __name__ == "__main__":
    main()
