import numpy as np
import pytest
from scipy import optimize, special, stats

from rcp_runner.stats import intervals

CASES = [(0, 1), (1, 1), (0, 40), (40, 40), (3, 10), (1, 2), (999, 1000), (1, 10**6), (4000, 10**4)]


@pytest.mark.parametrize("alpha", [0.1, 0.05, 0.001])
@pytest.mark.parametrize(
    ("interval", "method"), [(intervals.wilson, "wilson"), (intervals.clopper_pearson, "exact")]
)
def test_binomial_intervals_match_scipy(interval, method, alpha):
    for wins, count in CASES:
        expected = stats.binomtest(wins, count).proportion_ci(1 - alpha, method)
        assert interval(wins / count, float(count), alpha) == pytest.approx(expected, abs=1e-9)


def test_jeffreys_is_the_central_interval_of_its_posterior():
    for wins, count in [*CASES, (2.5, 7)]:
        expected = stats.beta(wins + 0.5, count - wins + 0.5).interval(0.95)
        assert intervals.jeffreys(wins / count, float(count), 0.05) == pytest.approx(expected)


def test_agresti_coull_is_the_wald_interval_after_pseudo_matches():
    extra = stats.norm.ppf(0.975) ** 2
    for wins, count in CASES:
        pseudo = stats.bernoulli((wins + extra / 2) / (count + extra))
        wald = stats.norm.interval(0.95, pseudo.mean(), pseudo.std() / np.sqrt(count + extra))
        found = intervals.agresti_coull(wins / count, float(count), 0.05)
        assert found == pytest.approx(np.clip(wald, 0, 1))


def test_hoeffding_radius_gives_the_tail_probability_asked_for():
    lower, upper = intervals.hoeffding(0.5, 200.0, 0.01)
    assert 2 * np.exp(-2 * 200 * (upper - 0.5) ** 2) == pytest.approx(0.01)
    assert lower == pytest.approx(1 - upper)
    assert intervals.hoeffding(0.5, 1.0, 0.01) == (0, 1)


def kl_bounds(mean, count, threshold):
    def excess(q):
        return count * (special.rel_entr(mean, q) + special.rel_entr(1 - mean, 1 - q)) - threshold

    return tuple(
        round(end) if excess(end) <= 0 else optimize.brentq(excess, mean, end, xtol=1e-14)
        for end in (1e-15, 1 - 1e-15)
    )


@pytest.mark.parametrize("threshold", [1.0, 11.0, 300.0])
def test_kl_bounds_match_a_root_finder(threshold):
    for count in (1.0, 2.0, 7.0, 50.0, 1e3, 1e5, 1e7):
        for mean in (0.0, 1e-6, 1e-3, 0.05, 0.3, 0.5, 0.9, 0.999, 1.0):
            found = intervals.kullback_leibler(mean, count, threshold)
            assert found == pytest.approx(kl_bounds(mean, count, threshold), abs=1e-8)


@pytest.mark.parametrize(
    "name",
    ["wilson", "jeffreys", "clopper_pearson", "agresti_coull", "hoeffding", "kullback_leibler"],
)
def test_arrays_give_what_floats_give(name):
    interval = getattr(intervals, name)
    wins, count = np.array(CASES, float).T
    singly = [interval(w / n, float(n), 0.05) for w, n in CASES]
    assert np.transpose(interval(wins / count, count, 0.05)) == pytest.approx(np.array(singly))


def test_wilson_knows_nothing_without_matches():
    assert intervals.wilson(0.0, 0.0) == pytest.approx((0, 1))
