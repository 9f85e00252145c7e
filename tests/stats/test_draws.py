import numpy as np
import pytest
from scipy import stats

from benchmarks.tables import independent_means, real_table
from rcp_runner import Tally, make_allocator
from rcp_runner.contracts.judgement import judge
from rcp_runner.replay.trial import Protocol, replay_run


def loaded(results, spec="rcp"):
    allocator = make_allocator(spec, results, seed=1)
    for game, agents in results.items():
        for agent, (wins, matches) in agents.items():
            allocator.load(game, agent, Tally(matches, wins, wins))
    return allocator


def estimate_regret(allocator):
    return dict(zip(allocator.tallies.games, judge(allocator, 0.05).regret, strict=True))


@pytest.mark.parametrize("matches", [100, 400, 10_000])
def test_two_level_agents_hide_the_expected_maximum_of_two_normals(matches):
    level = (matches // 2, matches)
    regret = estimate_regret(loaded({"game": {"a": level, "b": level}}))["game"]
    spread_of_difference = np.sqrt(2 * 0.25 / matches)
    assert regret == pytest.approx(spread_of_difference * stats.norm.pdf(0), rel=0.25)


def test_regret_lies_in_the_games_that_are_open():
    regret = estimate_regret(
        loaded(
            {
                "clear": {"a": (95, 100), "b": (5, 100)},
                "open": {"a": (2, 3), "b": (1, 3)},
                "unplayed": {"a": (0, 0), "b": (0, 0)},
                "alone": {"a": (1, 2)},
            }
        )
    )
    assert regret["alone"] == 0
    assert regret["clear"] < 1e-3 < 0.02 < regret["open"] < regret["unplayed"]


@pytest.mark.parametrize("spec", ["uniform", "rcp", "pooled"])
@pytest.mark.parametrize("name", ["independent", "gvgai"])
def test_the_estimate_is_near_the_truth_from_three_matches_a_pair(request, name, spec):
    if name == "gvgai":
        table = real_table(request.getfixturevalue("published_tables"), name)
    else:
        table = independent_means(200, 8, 0)
    pairs = len(table.pairs)
    protocol = Protocol(3 * pairs, every=3 * pairs, free_match=False)
    ends = [end for run in range(2) for end in replay_run(table, spec, protocol, run)]
    estimate = np.mean([judge(end.allocator, 0.05).mean_regret() for end in ends])
    assert 1 / 1.5 < estimate / np.mean([end.regret for end in ends]) < 1.5
