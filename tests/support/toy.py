"""A framework that can hang, crash or return rubbish on request. Load it with --plugin.

An agent named like `p0.7` wins with that probability, and one named after a fault commits it.
`once-FAULT` commits it only on each match's first attempt. A game named like `slow0.5` takes that
many seconds. Every attempt is noted in the `trace` file.
"""

import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import rcp_runner


class Toy(rcp_runner.Adapter):
    """Coins with faults."""

    name = "toy"

    class Settings(rcp_runner.Settings):
        seconds: float = 0
        """How long each match takes."""
        trace: Path | None = None
        gate: Path | None = None
        """Matches wait while this file exists."""
        outage: Path | None = None
        """Matches fail while this file exists."""
        orders: Path | None = None
        """A folder of files named `FAULT.N`. Each makes one match commit that fault first."""
        spin: bool = False
        """Keep a core busy for the length of the match, instead of sleeping."""
        timed: bool = False
        survey_seconds: float = 0
        start: str = "fine"
        levels: tuple[int, ...] = (0,)

    def __init__(self, settings):
        super().__init__(settings)
        self.timed = settings.timed
        self.hoard = []

    def games(self):
        return ["chess", "checkers", "go"]

    def agents(self):
        return ["p0.2", "p0.8"]

    def check_game(self, game):
        if not game.startswith(("g", "slow", "only-", "unexaminable", "odd")):
            super().check_game(game)

    def check_agent(self, agent):
        if not agent.startswith(("p0", "p1")) and not hasattr(self, f"fault_{fault_of(agent)}"):
            super().check_agent(agent)

    def can_play(self, game, agent):
        time.sleep(self.settings.survey_seconds)
        if game == "unexaminable":
            raise RuntimeError("the rules do not compile")
        return not game.startswith("only-") or game == f"only-{agent}"

    def fingerprint(self):
        return {"build": os.environ.get("TOY_BUILD", "1"), "levels": list(self.settings.levels)}

    def game_fingerprint(self, game):
        return Path(game).read_text() if game.endswith(".rules") else None

    def versions(self):
        return {"toy": "1.0"}

    def warm_up(self):
        if self.settings.start != "fine":
            getattr(self, f"fault_{self.settings.start}")(None)

    def play(self, match):
        if self.settings.trace:
            with self.settings.trace.open("a") as trace:
                trace.write(json.dumps({**vars(match), "pid": os.getpid()}) + "\n")
        while self.settings.gate and self.settings.gate.exists():
            time.sleep(0.01)
        if self.settings.outage and self.settings.outage.exists():
            raise rcp_runner.RcpError("the licence server is down")
        slow = match.game.startswith("slow")
        if seconds := float(match.game[4:]) if slow else self.settings.seconds:
            self.pass_time(seconds)
        if self.settings.orders:
            self.obey_an_order(match)
        if match.agent.startswith("p"):
            return reward_of(match.agent, match.seed)
        if match.agent.startswith("once-"):
            marker = Path(f"tried-{match.game}-{match.agent}-{match.number}")
            if marker.exists():
                return 1.0
            marker.touch()
        return getattr(self, f"fault_{fault_of(match.agent)}")(match)

    def pass_time(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            if not self.settings.spin:
                time.sleep(left)

    def obey_an_order(self, match):
        for order in self.settings.orders.iterdir():
            try:
                order.unlink()
            except FileNotFoundError:  # Another worker took it.
                continue
            getattr(self, f"fault_{order.stem}")(match)
            return

    def fault_raise(self, match):
        raise KeyError("no such move")

    def fault_refuse(self, match):
        raise rcp_runner.RcpError("the agent will not play")

    def fault_crash(self, match):
        print("last words", flush=True)
        os.kill(os.getpid(), signal.SIGSEGV)

    def fault_exit(self, match):
        os._exit(0)

    def fault_hang(self, match):
        subprocess.Popen(["sleep", "300"])
        sum(range(10**12))  # Holds the GIL, as native engines do.

    def fault_nan(self, match):
        return float("nan")

    def fault_big(self, match):
        return 1.5

    def fault_text(self, match):
        return "1"

    def fault_none(self, match):
        return None

    def fault_unlucky(self, match):
        if match.number % 4 == 1:
            raise rcp_runner.RcpError("this seed is cursed")
        return 1.0

    def fault_forfeit(self, match):
        return rcp_runner.Result(0, forfeit=True, cost=2.5, details={"why": "overtime"})

    def fault_flood(self, match):
        for _ in range(100):
            os.write(1, b'{"status": "done", "value": 1}\n' * 2_000)
        return 0.5

    def fault_leak(self, match):
        self.hoard.append(b"x" * 40_000_000)
        return 0.5

    def fault_balloon(self, match):
        self.hoard.append(b"x" * 400_000_000)
        time.sleep(60)


def fault_of(agent):
    return agent.removeprefix("once-")


def reward_of(agent, seed):
    return float(random.Random(f"{agent}{seed}").random() < float(agent[1:]))


@rcp_runner.hookimpl
def register_adapters():
    return [Toy]
