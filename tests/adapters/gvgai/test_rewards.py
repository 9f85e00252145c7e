import pytest
from hypothesis import given
from hypothesis import strategies as st

from rcp_adapters.gvgai.rewards import Ending, reward_against, reward_alone

SCORES = st.integers(-(10**6), 10**6)
ENDINGS = st.builds(
    Ending, st.sampled_from([-1, 0, 1]), SCORES, st.sampled_from([None, "threw"]), st.booleans()
)


@pytest.mark.parametrize(
    ("status", "score", "expected"),
    [(0, -1, 0.148), (0, 0, 0.25), (0, 10, 0.426), (1, 1, 0.852), (1, 1000, 0.968)],
)
def test_the_score_map_is_the_manuals_and_never_changes(status, score, expected):
    assert reward_alone(Ending(status, score), "score") == pytest.approx(expected, abs=5e-4)


@given(st.tuples(st.integers(0, 1), SCORES), st.tuples(st.integers(0, 1), SCORES))
def test_the_score_reward_orders_by_win_and_then_by_score_above_any_forfeit(one, other):
    rewards = [reward_alone(Ending(*ending), "score") for ending in (one, other)]
    assert (rewards[0] < rewards[1]) == (one < other)
    assert reward_alone(Ending(*one, forfeit="threw"), "score") == 0 < rewards[0] < 1


@given(ENDINGS, ENDINGS, st.sampled_from(["win", "score"]))
def test_two_players_share_one_point(one, other, kind):
    rewards = reward_against(one, other, kind), reward_against(other, one, kind)
    assert min(rewards) >= 0
    assert sum(rewards) == pytest.approx(1)
