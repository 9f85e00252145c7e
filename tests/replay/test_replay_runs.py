from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from rcp_runner import SetupError
from rcp_runner.replay import results
from rcp_runner.replay.comparison import Comparison, Runs, compare
from rcp_runner.replay.figures import save_figure
from rcp_runner.replay.recording import Recording
from rcp_runner.replay.trial import Protocol, replay_run


def of_means(means, costs=None):
    return Recording(
        (game, agent, mean, None, costs and costs[game])
        for game, agents in means.items()
        for agent, mean in agents.items()
    )


MEANS = {"hex": {"a": 0.7, "b": 0.4, "c": 0.1}, "go": {"a": 0.5, "b": 0.5}}


def test_matches_are_drawn_whole_and_rows_of_means_by_their_weight():
    recording = Recording(
        [
            ("hex", "a", 0.5, 1, 10.0),
            ("go", "a", 0.3, 1, 5.0),
            ("hex", "a", 0.75, 2, 20.0),
            ("hex", "a", 0.2, 1, None),
        ]
    )
    pair, rng = recording.numbers["hex", "a"], np.random.default_rng(1)
    assert recording.means[pair] == pytest.approx((0.5 + 1.5 + 0.2) / 4)
    draws = Counter(recording.draw(pair, rng) for _ in range(8_000))
    expected = {(0.5, 10): 0.25, (1, 20): 0.375, (0, 20): 0.125, (0.2, 50 / 3): 0.25}
    assert {draw: n / 8_000 for draw, n in draws.items()} == pytest.approx(expected, abs=0.02)


def test_a_tie_for_best_is_right_and_a_missing_answer_is_a_random_one():
    recording = of_means(MEANS)
    assert recording.judge({"hex": "a", "go": "b"}) == (0, 0)
    assert recording.judge({"hex": "b", "go": "a"}) == pytest.approx((0.3 / 2, 1 / 2))
    assert recording.judge({}) == pytest.approx((0.3 / 2, 2 / 3 / 2))


def test_regret_after_the_free_matches_is_what_probability_predicts():
    # After one match each, the worse agent is named with chance 0.2 * 0.3 + (0.24 + 0.14) / 2.
    recording = of_means({str(game): {"good": 0.8, "bad": 0.3} for game in range(3_000)})
    (checkpoint,) = replay_run(recording, "uniform", Protocol(budget=1))
    assert checkpoint.error == pytest.approx(0.25, abs=0.025)
    assert checkpoint.regret == pytest.approx(0.5 * checkpoint.error)


def test_default_protocol_is_the_papers():
    assert Protocol().checkpoints() == list(range(1_000, 50_001, 1_000))
    assert (Protocol().runs, Protocol().free_match) == (10, True)


@pytest.mark.parametrize("free_match", [True, False])
def test_the_budget_is_spent_exactly_with_matches_in_flight(free_match):
    protocol = Protocol(budget=25, every=10, free_match=free_match, in_flight=4)
    seen = [
        (c.matches, c.allocator.tallies.matches, c.allocator.tallies.in_flight.sum())
        for c in replay_run(of_means(MEANS), "sequential-halving", protocol)
    ]
    free = 5 * free_match
    assert seen == [(10, 10 + free, 4), (20, 20 + free, 4), (25, 25 + free, 0)]


def test_allocators_share_the_free_matches_of_a_run():
    recording = of_means({str(game): {"a": 0.5, "b": 0.5} for game in range(50)})

    def totals(spec, run):
        (checkpoint,) = replay_run(recording, spec, Protocol(budget=1), run)
        return checkpoint.allocator.tallies.total

    assert np.count_nonzero(totals("rcp", 0) != totals("random", 0)) <= 2
    assert np.count_nonzero(totals("rcp", 0) != totals("rcp", 1)) > 20


def test_a_budget_in_cost_is_never_overspent():
    recording = of_means(MEANS, {"hex": 1.0, "go": 6.0})
    protocol = Protocol(budget=300, in_cost=True, every=100, free_match=False)
    for number, checkpoint in enumerate(replay_run(recording, "uniform", protocol), 1):
        tallies = checkpoint.allocator.tallies
        assert 100 * number - 6 < checkpoint.cost == tallies.cost_total.sum() <= 100 * number
    assert checkpoint.matches == 100


def test_free_matches_cannot_make_a_run_endless():
    recording = of_means(MEANS, {"hex": 0.0, "go": 5.0})
    assert recording.draw(recording.numbers["hex", "a"], np.random.default_rng())[1] == 0.002


@pytest.mark.parametrize("costs", [None, {"hex": 0.0, "go": 0.0}])
def test_a_budget_in_cost_needs_costs(costs):
    with pytest.raises(SetupError, match="--cost-column"):
        compare(of_means(MEANS, costs), ["rcp"], Protocol(in_cost=True))


def test_an_allocator_that_finishes_keeps_its_answer():
    recording = of_means({"hex": {"a": 1.0, "b": 0.0}})
    checkpoints = list(replay_run(recording, "confident", Protocol(budget=5_000)))
    assert len(checkpoints) == 50
    assert checkpoints[0][:4] == checkpoints[-1][:4]
    assert checkpoints[-1].matches < 100


def test_the_order_of_rows_does_not_matter():
    rows = [(g, a, r, 1, None) for g in "xy" for a in "ab" for r in (0, 0.5, 1, ord(a) / 200)]
    forward, backward = (
        results.as_json(compare(Recording(order), ["rcp"], Protocol(budget=50, runs=2)))
        for order in (rows, rows[::-1])
    )
    assert forward == backward


def comparison(games, spec):
    measured = np.array([[0.3, 0.1], [0.5, 0.3]])
    runs = {spec: Runs(measured, 2 * measured, np.ones((2, len(games))))}
    recording = of_means({game: {"a": 0.5} for game in games})
    return Comparison(recording, Protocol(budget=2, runs=2), runs)


def test_the_summary_averages_each_run_before_taking_the_spread():
    (row,) = results.summary(comparison(["hex"], "rcp"))
    sd = 0.2 / 2**0.5
    assert list(row.values())[1:] == pytest.approx([0.3, sd, 0.2, sd, 0.6, 2 * sd, 0.4, 2 * sd])


@pytest.mark.filterwarnings("error")
def test_names_stay_text_in_figures(tmp_path):
    games = [r"$\frac$ <b>&", "围棋", "bell\x07--"]
    save_figure("matches", comparison(games, "_$x$"), path := tmp_path / "matches.svg")
    text = path.read_text().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    assert ElementTree.parse(path).getroot().tag.endswith("svg")
    assert games[0] in text
    assert "_$x$" in text
