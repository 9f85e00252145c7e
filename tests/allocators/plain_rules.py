"""Checks fast allocators against slow transcriptions of their rules."""

import random
from dataclasses import dataclass, field
from statistics import fmean, variance

import pytest

from rcp_runner import Tally, make_allocator

CHANCES = {
    "close": {"a": 0.55, "b": 0.5, "c": 0.45, "d": 0.1, "e": 0.5},
    "hopeless": {"a": 0.0, "b": 0.0, "c": 0.05},
    "easy": {"a": 1.0, "b": 1.0, "c": 0.6, "d": 0.9},
    "duel": {"a": 0.2, "z": 0.7},
}


@dataclass
class History:
    rewards: list[float] = field(default_factory=list)
    in_flight: int = 0

    @property
    def n(self):
        return len(self.rewards) + self.in_flight

    @property
    def mean(self):
        return fmean(self.rewards) if self.rewards else 0.0

    @property
    def variance(self):
        return variance(self.rewards) if len(self.rewards) > 1 else 0.0


def draw(rng, chance):
    if 0 < chance < 1 and rng.random() < 0.2:
        return rng.choice([0.5, 1 / 3, 0.1])
    return float(rng.random() < chance)


def resumed(spec, games, seed, budget=None):
    """A new allocator that knows only the sums, as after an interruption."""
    allocator = make_allocator(spec, games, seed, budget)
    for game, agents in games.items():
        for agent, history in agents.items():
            rewards = history.rewards
            allocator.load(
                game, agent, Tally(len(rewards), sum(rewards), sum(r * r for r in rewards))
            )
            for _ in range(history.in_flight):
                allocator.reserve(game, agent)
    return allocator


def check_rule(spec, rule, *, in_turn=False, steps=240, tolerance=1e-9):
    """Every ask must have the top score by `rule(own history, its game's, all games)`.

    Results come back out of order, some asks are withdrawn, and the allocator is rebuilt twice.
    """
    rng = random.Random(1)
    games = {game: {agent: History() for agent in agents} for game, agents in CHANCES.items()}
    flying = []
    for step in range(steps):
        if step % (steps // 3) == 0:
            allocator = resumed(spec, games, seed=step, budget=steps)
        game, agent = allocator.ask()
        if any(history.n == 0 for agents in games.values() for history in agents.values()):
            assert games[game][agent].n == 0
        else:
            if in_turn:
                turns = {g: sum(h.n - 1 for h in agents.values()) for g, agents in games.items()}
                assert turns[game] == min(turns.values())
            scores = {
                (name, candidate): rule(history, list(games[name].values()), games)
                for name in ([game] if in_turn else games)
                for candidate, history in games[name].items()
            }
            assert scores[game, agent] == pytest.approx(max(scores.values()), abs=tolerance)
        games[game][agent].in_flight += 1
        flying.append((game, agent))
        while len(flying) > rng.randrange(6):
            game, agent = flying.pop(rng.randrange(len(flying)))
            games[game][agent].in_flight -= 1
            if rng.random() < 0.1:
                allocator.withdraw(game, agent)
            else:
                games[game][agent].rewards.append(reward := draw(rng, CHANCES[game][agent]))
                allocator.tell(game, agent, reward)


def finished_matches(games):
    return sum(len(history.rewards) for agents in games.values() for history in agents.values())
