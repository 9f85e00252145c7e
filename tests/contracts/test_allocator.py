"""What every allocator promises."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from rcp_plugins import baselines
from rcp_runner import IndexAllocator, RcpError, Settings, SetupError, Tally, make_allocator
from tests.allocators.plain_rules import CHANCES, draw

SPECS = [
    *(kind.name for kind in baselines.register_allocators()),
    "rcp",
    "rcp:games=in-turn,ties=paper",
    "rcp:interval=kl-ucb",
    "rcp:interval=pac,alpha=1e-30,tighten=4",
    "rcp:interval=clopper-pearson,tighten=1",
    "bayes-ucb:posterior=normal-inverse-gamma,c=5,t=all",
    "rcp-cost",
    "confident",
]
POOLED = ["pooled", "pooled-cost"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("spec", SPECS + POOLED)
def test_any_sequence_of_changes_leaves_an_active_pair_to_ask(spec):
    rng = random.Random(2)
    allocator = make_allocator(spec, {}, seed=1, budget=150)
    active, known, flying = set(), [], []
    for _ in range(1_200):
        chance = rng.random()
        if chance < 0.06 or not known:
            game, agents = f"g{rng.randrange(4)}", rng.sample("abcdef", rng.randrange(4))
            allocator.add(game, agents)
            known += [(game, agent) for agent in agents]
            active |= {(game, agent) for agent in agents}
        elif chance < 0.2:
            allocator.retire(*(pair := rng.choice(known)))
            active.discard(pair)
        elif chance < 0.22:
            allocator.load(*rng.choice(known), Tally(4, 2.5, 2.25))
        elif chance < 0.25:
            allocator.reserve(*(pair := rng.choice(known)))
            flying.append(pair)
        elif chance < 0.3 and flying:
            allocator.withdraw(*flying.pop())
        elif chance < 0.62 and flying:
            allocator.tell(*flying.pop(rng.randrange(len(flying))), rng.choice([0, 0.5, 1]))
        elif active:
            flying.append(allocator.ask())
            assert flying[-1] in active
        else:
            with pytest.raises(RcpError, match="no pair"):
                allocator.ask()
    assert set(allocator.best().items()) <= active
    assert allocator.tallies.in_flight.sum() == len(flying)


@pytest.mark.parametrize("spec", SPECS + POOLED)
def test_a_seed_fixes_the_asks_and_looking_changes_nothing(spec):
    def asks(seed, look):
        allocator, rng = make_allocator(spec, CHANCES, seed, 60), random.Random(0)
        for _ in range(60):
            game, agent = allocator.ask()
            allocator.tell(game, agent, draw(rng, CHANCES[game][agent]))
            if look:
                allocator.best()
            yield game, agent

    assert list(asks(1, look=False)) == list(asks(1, look=True)) != list(asks(2, look=False))


@pytest.mark.parametrize("spec", [spec for spec in SPECS if spec != "random"])
def test_pairs_added_late_are_played_first_and_once(spec):
    allocator = make_allocator(spec, {"old": ["a", "b"]}, seed=1, budget=100)
    for _ in range(20):
        allocator.tell(*allocator.ask(), 1)
    allocator.add("old", ["c"])
    allocator.add("new", ["a", "b"])
    assert {allocator.ask() for _ in range(3)} == {("old", "c"), ("new", "a"), ("new", "b")}


class Scripted(IndexAllocator):
    name = "scripted"

    def scores(self, pairs):
        return [self.script[self.tallies.pairs[pair]] for pair in pairs]


def scripted(script):
    allocator = Scripted(Settings(), seed=1)
    allocator.script = script
    for game, agent in script:
        allocator.add(game, [agent])
    return allocator


def test_tied_pairs_are_equally_likely_whatever_their_game_and_rounding():
    tied = {("one", "a"): 0.3, ("two", "a"): 0.1 + 0.2, ("two", "b"): 0.3}
    tied |= {("many", agent): 0.7 - 0.4 for agent in "abcde"}
    allocator = scripted({**tied, ("one", "low"): 0.299999, ("none", "low"): -1})
    asks = [allocator.ask() for _ in range(4_000)]
    assert set(asks) == set(tied)
    assert stats.chisquare(list(Counter(asks).values())).pvalue > 0.001
    repeats = sum(first == second for first, second in zip(asks, asks[1:], strict=False))  # noqa: RUF007
    assert stats.binomtest(repeats, len(asks) - 1, 1 / len(tied)).pvalue > 0.001


def test_tiny_scores_are_not_tied():
    allocator = scripted({("x", "a"): 1e-20, ("x", "b"): 3e-20, ("y", "a"): 2e-20})
    assert {allocator.ask() for _ in range(20)} == {("x", "b")}


def test_a_score_that_is_not_a_number_names_the_allocator():
    with pytest.raises(RcpError, match=r"scripted .* NaN"):
        scripted({("x", "a"): 1.0, ("x", "b"): math.nan}).ask()


def test_best_names_played_active_pairs_and_draws_among_ties():
    def best(seed):
        pairs = {"tie": "a b c".split(), "lost": ["unplayed", "a"], "new": ["a"]}  # noqa: SIM905
        allocator = make_allocator("rcp", pairs, seed)
        for agent, reward in {"a": 0.3, "b": 0.1 + 0.2, "c": 1}.items():
            allocator.tell("tie", agent, reward)
        allocator.retire("tie", "c")
        allocator.tell("lost", "a", 0)
        assert allocator.best() == allocator.best()
        return tuple(sorted(allocator.best().items()))

    expected = {(("lost", "a"), ("tie", agent)) for agent in "ab"}
    assert {best(seed) for seed in range(12)} == expected


def test_single_precision_rewards_are_summed_in_double_precision():
    allocator = make_allocator("rcp", {"game": ["a"]})
    allocator.load("game", "a", Tally(10**8, 1e8, 1e8))
    allocator.tell("game", "a", np.float32(1))
    assert allocator.tallies.total[0] == 10**8 + 1


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (("hex", "uct", 1.5), "give 0 to 1"),
        (("hex", "uct", math.nan), "give 0 to 1"),
        (("hex", "uct", 1, -2), "give seconds"),
        (("hexx", "uct", 1), "Did you mean 'hex'"),
        (("hex", "UCT", 1), "Did you mean 'uct'"),
    ],
)
def test_a_bad_result_is_refused_and_leaves_no_trace(result, message):
    allocator = make_allocator("rcp", {"hex": ["uct"]})
    with pytest.raises(SetupError, match=message):
        allocator.tell(*result)
    assert allocator.best() == {}
