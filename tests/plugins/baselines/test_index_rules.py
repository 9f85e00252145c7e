from collections import Counter
from math import inf, log, sqrt

import pytest
from scipy import stats

from rcp_runner import SetupError, Tally, make_allocator
from tests.allocators.plain_rules import CHANCES, check_rule, finished_matches


def gap(own, game):
    return abs(max(other.mean for other in game if other is not own) - own.mean)


def gape(a):
    return lambda own, game, _: sqrt(a / own.n) - gap(own, game)


def gape_v(a):
    def rule(own, game, _):
        if own.n < 2:
            return inf
        return sqrt(2 * a * own.variance / own.n) + 7 * a / (3 * (own.n - 1)) - gap(own, game)

    return rule


@pytest.mark.parametrize(
    ("spec", "rule"),
    [
        ("uniform", lambda own, *_: -own.n),
        ("gape", gape(2)),
        ("gape:a=8", gape(8)),
        ("gape-v", gape_v(1)),
        ("gape-v:a=4", gape_v(4)),
    ],
)
def test_rules_over_all_pairs(spec, rule):
    check_rule(spec, rule)


def ucb(c):
    return lambda own, t: own.mean + sqrt(c * log(t) / own.n)


def tuned(own, t):
    return own.mean + sqrt(log(t) / own.n * min(0.25, own.variance + sqrt(2 * log(t) / own.n)))


def beta(own, t):
    return stats.beta.ppf(1 - 1 / t, 1 + own.mean * own.n, 1 + own.n - own.mean * own.n)


def gaussian(own, t):
    return stats.norm.ppf(1 - 1 / t, own.mean, 1 / sqrt(own.n + 1))


def normal_inverse_gamma(own, t):
    n, mean = own.n, own.mean
    scatter = sum((reward - mean) ** 2 for reward in own.rewards)
    alpha, beta = 1 + n / 2, 0.25 + (scatter + n * (mean - 0.5) ** 2 / (1 + n)) / 2
    return stats.t.ppf(
        1 - 1 / t, 2 * alpha, (0.5 + n * mean) / (1 + n), sqrt(beta / alpha / (1 + n))
    )


@pytest.mark.parametrize(
    ("spec", "bound", "counts_all"),
    [
        ("ucb-e", ucb(2), True),
        ("ucb-e:a=8,t=game", ucb(8), False),
        ("ucb1", ucb(2), False),
        ("ucb1:c=1", ucb(1), False),
        ("ucb1-tuned", tuned, False),
        ("bayes-ucb", beta, False),
        ("bayes-ucb:posterior=gaussian,t=all", gaussian, True),
        ("bayes-ucb:posterior=normal-inverse-gamma", normal_inverse_gamma, False),
        ("bayes-ucb:c=2,horizon=999", lambda own, t: beta(own, t * log(999) ** 2), False),
        ("bayes-ucb:c=3", lambda own, t: beta(own, t * log(240 / 4) ** 3), False),
    ],
)
def test_rules_that_take_games_in_turn(spec, bound, counts_all):
    def rule(own, game, games):
        return bound(own, finished_matches(games) if counts_all else sum(h.n for h in game))

    check_rule(spec, rule, in_turn=True)


def test_ucb1_tuned_uses_the_variance_once_counts_are_large():
    allocator = make_allocator("ucb1-tuned", {"game": ["steady", "erratic"]}, seed=1)
    allocator.load("game", "steady", Tally(5_000, 2_520, 5_000 * 0.504**2))
    allocator.load("game", "erratic", Tally(5_000, 2_500, 2_500))
    assert allocator.ask() == ("game", "erratic")


def test_random_gives_every_pair_the_same_chance():
    allocator = make_allocator("random", CHANCES, seed=1)
    counts = list(Counter(allocator.ask() for _ in range(2_800)).values())
    assert len(counts) == 14
    assert 0.001 < stats.chisquare(counts).pvalue < 0.999


def test_bayes_ucb_asks_for_a_horizon_only_when_it_needs_one():
    assert make_allocator("bayes-ucb", {"game": ["a"]}).ask() == ("game", "a")
    with pytest.raises(SetupError, match="horizon=N"):
        make_allocator("bayes-ucb:c=5", CHANCES)
