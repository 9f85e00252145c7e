"""A framework of awkward cases for stop rules and verdicts. Load it with --plugin.

An agent named like `p0.7` wins with that probability. Before the `p` may stand `lucky-` (it wins
its first match), `sore-` (it fails whenever it is losing), `shaky-` (the same, but its seed does
not fix the result) or `slow-` (its losses never end). In games named `easy...`, five levels take
turns and everyone wins the first.
"""

import random
import time

import rcp_runner


class Cases(rcp_runner.Adapter):
    name = "cases"

    def games(self):
        return ["g1"]

    def agents(self):
        return ["p0.2", "p0.8"]

    def check_game(self, game):
        pass

    def check_agent(self, agent):
        if not agent.rpartition("-")[2].startswith("p"):
            super().check_agent(agent)

    def play(self, match):
        trait, _, strength = match.agent.rpartition("-")
        if match.game.startswith("easy") and match.number % 5 == 0:
            return 1.0
        if trait == "lucky" and match.number == 0:
            return 1.0
        luck = random.Random(None if trait == "shaky" else f"{match.agent}{match.seed}").random()
        won = luck < float(strength[1:])
        if not won and trait in ("sore", "shaky"):
            raise rcp_runner.RcpError("it will not lose")
        if not won and trait == "slow":
            time.sleep(600)
        return float(won)


class Contrary(rcp_runner.IndexAllocator):
    """Plays evenly, and recommends each game's worst agent, as no built-in allocator does."""

    name = "contrary"

    def scores(self, pairs):
        return -self.tallies.started(pairs)

    def estimates(self):
        return -self.tallies.mean


@rcp_runner.hookimpl
def register_adapters():
    return [Cases]


@rcp_runner.hookimpl
def register_allocators():
    return [Contrary]
