import pytest
from scipy.stats import binomtest

from rcp_runner.analysis.assessment import Assessment
from rcp_runner.analysis.standings import standings
from rcp_runner.store.rows import PairRow


def standing(*records, best=None, by_mean=True):
    rows = [
        PairRow(n, "g", f"a{n}", True, True, False, 0, 0, played, won, won, 0, 0, 0, 0, 0)
        for n, (won, played) in enumerate(records)
    ]
    return standings(rows, Assessment(0, 0, {"g": best} if best else {}, by_mean, {}))[0]


@pytest.mark.parametrize(
    ("records", "verdict"),
    [
        ([(90, 100), (10, 100)], "clear"),
        ([(3, 10)], "clear"),
        ([(90, 100), (10, 100), (0, 0)], "open"),
        ([(6, 10), (5, 10)], "open"),
        ([(1, 1), (1, 1)], "open"),
        ([(107, 281), (6, 30)], "open"),
        ([(20, 20), (20, 20), (0, 20)], "tied"),
        ([(5010, 10_000), (5000, 10_000)], "tied"),
    ],
)
def test_verdicts(records, verdict):
    assert standing(*records).verdict == verdict


def test_the_leader_has_scipys_wilson_interval_and_the_next_mean_is_runner_up():
    found = standing((2, 10), (17, 20), (5, 10))
    assert (found.best.agent, found.runner_up.agent) == ("a1", "a2")
    expected = binomtest(17, 20).proportion_ci(method="wilson")
    assert (found.best.lower, found.best.upper) == pytest.approx(expected)


def test_a_models_pick_stands_but_an_outdated_mean_does_not():
    assert standing((1, 1), (45, 50), best="a1", by_mean=False).best.agent == "a1"
    assert standing((1, 1), (45, 50), best="a1").best.agent == "a0"
    assert standing((0, 0), (0, 0)).best is None
