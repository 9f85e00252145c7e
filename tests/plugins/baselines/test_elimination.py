"""The textbook algorithms, run one game at a time, must play exactly the same matches."""

import random
from collections import Counter
from math import ceil, log2
from statistics import fmean

import pytest

from rcp_runner import SetupError, make_allocator
from tests.allocators.plain_rules import History, resumed


def reward(game, agent, number):
    """Fixed in advance, and continuous, so that no tie has to be broken."""
    return 0.8 * random.Random(f"{game} {agent} {number}").random() + 0.02 * agent


class Game:
    def __init__(self, name, agents):
        self.name, self.rewards = name, {agent: [] for agent in range(agents)}

    def play(self, agents, matches):
        for agent in agents:
            rewards = self.rewards[agent]
            for _ in range(matches):
                rewards.append(reward(self.name, agent, len(rewards)))

    def best(self, agents, count):
        return sorted(agents, key=lambda agent: fmean(self.rewards[agent]))[-count:]


def successive_rejects(game, budget):
    left, size, before = list(game.rewards), len(game.rewards), 0
    log_bar = 0.5 + sum(1 / i for i in range(2, size + 1))
    for k in range(1, size):
        target = ceil((budget - size) / (log_bar * (size + 1 - k)))
        game.play(left, target - before)
        left, before = game.best(left, len(left) - 1), target


def sequential_halving(game, budget):
    left, rounds = list(game.rewards), ceil(log2(len(game.rewards)))
    for _ in range(rounds):
        game.play(left, budget // (len(left) * rounds))
        left = game.best(left, ceil(len(left) / 2))


def anytime_halving(game, passes):
    for _ in range(passes):
        left, matches = list(game.rewards), 1
        while len(left) > 1:
            game.play(left, matches)
            left, matches = game.best(left, ceil(len(left) / 2)), matches * 2


def counts(games):
    return {(game.name, str(a)): len(r) for game in games for a, r in game.rewards.items()}


def play(spec, games, matches, budget=None, resume_every=None):
    histories = {game.name: {str(agent): History() for agent in game.rewards} for game in games}
    played = Counter()
    for step in range(matches):
        if step % (resume_every or matches) == 0:
            allocator = resumed(spec, histories, step, budget)
        game, agent = allocator.ask()
        histories[game][agent].rewards.append(reward(game, int(agent), played[game, agent]))
        allocator.tell(game, agent, histories[game][agent].rewards[-1])
        played[game, agent] += 1
    return played


@pytest.mark.parametrize("resume_every", [None, 17])
@pytest.mark.parametrize("share", [40, 150])
@pytest.mark.parametrize("textbook", [successive_rejects, sequential_halving])
def test_fixed_budget_schedules_survive_resumes(textbook, share, resume_every):
    games = [Game("duel", 2), Game("five", 5), Game("eight", 8), Game("nine", 9)]
    for game in games:
        textbook(game, share + len(game.rewards))
    expected = counts(games)
    spec, budget = textbook.__name__.replace("_", "-"), 4 * share + len(expected)
    assert sum(expected.values()) <= budget
    assert play(spec, games, sum(expected.values()), budget, resume_every) == expected


def test_anytime_halving_repeats_minimal_passes():
    games = [Game("one", 7), Game("two", 7)]
    for game in games:
        anytime_halving(game, passes=5)
    expected = counts(games)
    assert play("anytime-halving", games, sum(expected.values())) == expected


def test_anytime_halving_keeps_its_place_in_a_pass_across_resumes():
    # A pass over 8 agents has three rounds of 8 matches.
    played = play("anytime-halving", [Game("game", 8)], 24, resume_every=8)
    assert sorted(played.values())[:4] == [1, 1, 1, 1]
    assert max(played.values()) == 7


@pytest.mark.parametrize("name", ["successive-rejects", "sequential-halving"])
def test_leftovers_go_to_any_pair(name):
    played = play(f"{name}:budget=20", [Game("game", 4)], 420, budget=10**6)
    assert 70 < min(played.values()) <= max(played.values()) < 140


def test_a_phase_does_not_wait_for_matches_in_flight():
    allocator = make_allocator("sequential-halving:budget=48", {"game": list("abcd")}, seed=1)
    for agent, result in {"a": 0, "b": 1, "c": 0, "d": 1}.items():
        allocator.tell("game", agent, result)
    asked = Counter(allocator.ask()[1] for _ in range(44))
    assert asked == {"a": 5, "c": 5, "b": 17, "d": 17}


@pytest.mark.parametrize("name", ["successive-rejects", "sequential-halving"])
def test_a_missing_budget_is_explained(name):
    with pytest.raises(SetupError, match=f"Give --matches, write {name}:budget=N"):
        make_allocator(name, {})
