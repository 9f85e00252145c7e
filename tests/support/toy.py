"""A framework that can hang, crash or return rubbish on request. Load it with --plugin.

An agent named like `p0.7` wins with that probability, and one named after a fault commits it.
`once-FAULT` commits it only on each match's first attempt. A game named like `slow0.5` takes that
many seconds. Every attempt is noted in the `trace` file.

In a tournament `pX` beats `pY` with probability X / (X + Y), whichever of them is the match's
`agent`. A faulty agent commits its fault from either seat, and games named `gsolo...` are not for
two. `p0.7:tilt=0.2` adds its tilt in games whose `size` (the number in their name) is even, and
takes it off in the others. The agent `late` overruns its time tenfold.
"""

import json
import os
import random
import signal
import subprocess
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import rcp_runner


class Coin(rcp_runner.Settings):
    tilt: float = 0.0
    """Added to the chance in games of even size, and taken off in the others."""
    metal: str = "tin"
    """Changes nothing."""


class Toy(rcp_runner.Adapter):
    """Coins with faults."""

    name = "toy"
    record_suffix = ".toy"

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
        record: str = "fine"
        """Or `none`, `raise` or `huge`."""
        features: bool = True
        asked: Path | None = None
        """Lists each game whose features were worked out."""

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
        if agent.startswith(("p0", "p1")):
            coin(agent)
        elif not hasattr(self, f"fault_{fault_of(agent)}"):
            super().check_agent(agent)

    def agent_keys(self):
        return {"p0.2": Coin, "p0.8": Coin}

    def canonical_agent(self, agent):
        if not agent.startswith("p"):
            return agent
        name, keys = coin(agent)
        return f"{name}:{keys}"

    def quick_features(self, game):
        return {"initial": game[0]} if self.settings.features else {}

    def game_features(self, game):
        if not self.settings.features:
            return {}
        if game == "gfeatureless":
            raise RuntimeError("the concepts cannot be computed")
        if game == "gfeaturecrash":
            self.fault_crash(None)
        if self.settings.asked:
            with self.settings.asked.open("a") as asked:
                asked.write(game + "\n")
        size, players = size_of(game), 2 if self.is_two_player(game) else 1
        return {"initial": game[0], "size": size, "even": size % 2 == 0, "players": players}

    def start_tournament(self):
        pass

    def is_two_player(self, game):
        return not game.startswith("gsolo")

    def can_play(self, game, agent):
        time.sleep(self.settings.survey_seconds)
        if game == "unexaminable":
            raise RuntimeError("the rules do not compile")
        return not game.startswith("only-") or f"-{agent}-" in f"{game}-"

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
        result = self.play_alone(match) if match.opponent is None else self.play_duel(match)
        if not isinstance(result, rcp_runner.Result):
            result = rcp_runner.Result(result)
        if self.settings.record == "none":
            return result
        return replace(result, record=lambda: self.record_of(match, result.reward))

    def record_of(self, match, reward):
        if self.settings.record == "raise":
            raise RuntimeError("the trial cannot be saved")
        text = json.dumps({**vars(match), "reward": reward}) + "\n"
        return text * (100_000 if self.settings.record == "huge" else 1)

    def play_duel(self, match):
        if not match.agent.startswith("p"):
            return self.play_alone(match)
        if not match.opponent.startswith("p"):
            theirs = self.play_alone(replace(match, agent=match.opponent, opponent=match.agent))
            if isinstance(theirs, rcp_runner.Result):
                return rcp_runner.Result(
                    1 - theirs.reward,
                    opponent_forfeit=theirs.forfeit,
                    opponent_overrun=theirs.overrun,
                )
            return 1 - theirs if isinstance(theirs, float) else theirs
        seated = [match.agent, match.opponent][:: -1 if match.seat else 1]
        first, second = (strength(agent, match.game) for agent in seated)
        first_wins = random.Random(f"{seated}{match.seed}").random() * (first + second) < first
        return float(first_wins != bool(match.seat))

    def play_alone(self, match):
        if match.agent.startswith("p"):
            return reward_of(match.agent, match.seed, match.game)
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

    def fault_late(self, match):
        return rcp_runner.Result(1.0, timed=True, overrun=10.0)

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


@cache
def coin(agent):
    name, keys = rcp_runner.split_spec(agent)
    return name, rcp_runner.parse_settings(Coin, keys, f"Agent {name}")


def size_of(game):
    return int("".join(filter(str.isdigit, game)) or len(game))


def strength(agent, game):
    name, keys = coin(agent)
    return float(name[1:]) + keys.tilt * (-1) ** size_of(game)


def reward_of(agent, seed, game=""):
    return float(random.Random(f"{agent}{seed}").random() < strength(agent, game))


@rcp_runner.hookimpl
def register_adapters():
    return [Toy]
