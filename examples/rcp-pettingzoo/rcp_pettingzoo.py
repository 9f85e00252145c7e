"""Plays PettingZoo's classic games for rcp-runner."""

import random
from importlib.metadata import version
from typing import Literal

import rcp_runner
from rcp_runner import Adapter, Match, hookimpl

# An agent chooses among the legal actions, which come in rising order.
AGENTS = {
    "random": lambda legal, rng: rng.choice(legal),
    "first": lambda legal, rng: legal[0],
    "middle": lambda legal, rng: legal[len(legal) // 2],
    "last": lambda legal, rng: legal[-1],
}


class PettingZoo(Adapter):
    """PettingZoo's two-player board and card games."""

    name = "pettingzoo"
    repeatable = True

    class Settings(rcp_runner.Settings):
        opponent: Literal["random", "first", "middle", "last"] = "random"
        """The agent in the other seat, outside tournaments."""

    def games(self) -> list[str]:
        return ["connect_four-v3", "leduc_holdem-v4", "texas_holdem-v4", "tictactoe-v3"]

    def agents(self) -> list[str]:
        return list(AGENTS)

    def start_tournament(self) -> None:
        """Declares that `play` heeds `match.opponent` and `match.seat`."""

    def play(self, match: Match) -> float:
        import pettingzoo

        env = pettingzoo.make("aec", f"classic/{match.game}")
        env.reset(seed=match.seed)
        rng = random.Random(match.seed)
        seat = env.possible_agents[match.number % 2 if match.seat is None else match.seat]
        opponent = match.opponent or self.settings.opponent
        payoff = 0
        for player in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            if player == seat:
                payoff += reward
            choose = AGENTS[match.agent if player == seat else opponent]
            legal = observation["action_mask"].nonzero()[0].tolist()
            env.step(None if terminated or truncated else choose(legal, rng))
        env.close()
        return 1.0 if payoff > 0 else 0.0 if payoff < 0 else 0.5

    def fingerprint(self) -> dict[str, str]:
        return {**super().fingerprint(), "pettingzoo": version("pettingzoo")}


@hookimpl
def register_adapters() -> list[type[Adapter]]:
    return [PettingZoo]
