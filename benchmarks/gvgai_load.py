"""Does a busy machine weaken a GVGAI agent? Needs GVGAI_HOME, javac and Linux.

    python benchmarks/gvgai_load.py

A probe agent runs rollouts for 35 ms a tick, by GVGAI's timer or by the wall clock. Rounds
alternate between a core left as it is and the same core shared with busy processes.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rcp_adapters.gvgai import Gvgai
from rcp_adapters.gvgai.checkout import Checkout
from rcp_adapters.jvm.machine import java
from rcp_runner import Match

TICKS = 25
CLOCKS = {
    "Timer": "timer.elapsedMillis()",
    "Wall": "(System.nanoTime() - began) / 1000000",
}
PROBE = """
import core.game.StateObservation; import ontology.Types.ACTIONS; import tools.ElapsedCpuTimer;
public class NAME extends core.player.AbstractPlayer {
    long steps; int lost;
    public NAME(StateObservation state, ElapsedCpuTimer timer) {}
    public ACTIONS act(StateObservation state, ElapsedCpuTimer timer) {
        long began = System.nanoTime();
        if (state.getGameTick() > 0 && state.getAvatarLastAction() != ACTIONS.ACTION_LEFT) lost++;
        System.setProperty("probe", steps + " " + lost);
        if (state.getGameTick() == TICKS) return ACTIONS.ACTION_ESCAPE;
        while (CLOCK < 35) {
            StateObservation copy = state.copy();
            for (int depth = 0; depth < 5; depth++, steps++) copy.advance(ACTIONS.ACTION_USE);
        }
        return ACTIONS.ACTION_LEFT;
    }
}"""


def compile_probes(folder: Path) -> None:
    for name, clock in CLOCKS.items():
        source = PROBE.replace("NAME", name).replace("CLOCK", clock).replace("TICKS", str(TICKS))
        (folder / f"{name}.java").write_text(source)
    classpath = os.pathsep.join(map(str, Checkout(None).classes.paths))
    subprocess.run(["javac", "-cp", classpath, *folder.glob("*.java")], check=True)


@contextlib.contextmanager
def busy(processes: int) -> Iterator[None]:
    """They inherit this process's one core."""
    rivals = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(processes)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def measure(adapter: Gvgai, probe: str, seed: int) -> dict[str, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = adapter.play(Match("aliens", probe, seed, number=0))
    share = (time.process_time() - cpu) / (time.perf_counter() - wall)
    steps, lost = map(int, java("java.lang.System").getProperty("probe").split())
    ticks = max(result.details["ticks"], 1)
    return {"share": share, "steps": steps / ticks, "lost": lost, "forfeits": result.forfeit}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--rivals", type=int, default=3)
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rows = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        compile_probes(Path(folder))
        adapter = Gvgai(Gvgai.Settings(classpath=[folder], heap_mb=512))
        adapter.warm_up()
        for _ in range(8):  # Until the compiler has finished with this game.
            measure(adapter, "Timer", 0)
        for seed in range(options.rounds):
            for rivals in (0, options.rivals):
                with busy(rivals):
                    for probe in CLOCKS:
                        rows[probe, rivals].append(measure(adapter, probe, seed))
    print("clock  rivals  share of a core  steps a tick (range)  moves lost  forfeits")
    for (probe, rivals), matches in sorted(rows.items()):
        share, steps, lost, forfeits = ([match[key] for match in matches] for key in matches[0])
        print(
            f"{probe:6} {rivals:6} {statistics.median(share):16.2f} "
            f"{statistics.median(steps):8.0f} ({min(steps):.0f} to {max(steps):.0f}) "
            f"{sum(lost):8} {sum(forfeits):9}"
        )


if __name__ == "__main__":
    main()
