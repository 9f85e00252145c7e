"""Small games, and GVGAI's own replayer in a JVM that shares nothing with the adapter."""

import json
import os
import subprocess

from rcp_adapters.gvgai.checkout import Checkout
from tests.adapters.jvm.support import compile_java, engine, quick_java

TIMER_GAME = """BasicGame
    SpriteSet
        wall > Immovable
        avatar > MovingAvatar
    InteractionSet
        avatar wall > stepBack
    LevelMapping
        A > avatar
    TerminationSet
        Timeout limit=7 win=True
"""
REPLAY = """public class Replay {
    public static void main(String[] files) {
        double[] result = tracks.ArcadeMachine.replayGame(files[0], files[1], false, files[2]);
        System.out.println(java.util.Arrays.toString(result));
    }
}"""


def own_game(folder, name, rules=TIMER_GAME, level="www\nwAw\nwww\n", **options):
    (folder / f"{name}.txt").write_text(rules, **options)
    (folder / f"{name}_lvl0.txt").write_text(level, **options)
    return f"{name}.txt"


def replay(rules, record):
    """The win, the scores and the ticks. The replayer throws unless they are the record's."""
    (log := rules.with_suffix(".log")).write_text(record)
    gvgai = Checkout(engine("GVGAI_HOME")).classes.paths
    main = compile_java(rules.with_suffix(""), REPLAY, against=gvgai)
    java = ["java", "-Djava.awt.headless=true", "-cp", os.pathsep.join(map(str, [main, *gvgai]))]
    command = [*java, "Replay", rules, rules.with_stem(f"{rules.stem}_lvl0"), log]
    # The replayer spends 39 of each move's 40 ms, so now and then it overspends and loses a move.
    for _ in range(5):
        done = subprocess.run(command, capture_output=True, text=True, env=quick_java())
        if "(exceeding" not in done.stdout:
            break
    assert done.returncode == 0, done.stdout + done.stderr
    *_, printed, scores = done.stdout.splitlines()
    wins = [int(f"Player{seat}:1," in printed) for seat in range(len(json.loads(scores)))]
    return [*wins, *json.loads(scores), int(printed.rpartition("timesteps:")[2])]
