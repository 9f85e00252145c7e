from statistics import fmean

import pytest
from rcp_pettingzoo import PettingZoo

from rcp_runner import Match
from rcp_runner.testing import check_adapter


def test_the_adapter_keeps_the_contract():
    check_adapter("pettingzoo")


@pytest.mark.parametrize(("seat", "expected"), [(0, 0.648), (1, 0.352)])
def test_random_tic_tac_toe_favours_the_first_seat_as_theory_says(seat, expected):
    adapter = PettingZoo(PettingZoo.Settings())
    matches = (Match("tictactoe-v3", "random", seed, number=seat) for seed in range(400))
    assert fmean(map(adapter.play, matches)) == pytest.approx(expected, abs=0.07)


@pytest.mark.parametrize(("seat", "expected"), [(0, 1), (1, 0)])
def test_in_a_tournament_whoever_starts_fills_a_column_first(seat, expected):
    adapter = PettingZoo(PettingZoo.Settings())
    match = Match("connect_four-v3", "first", seed=0, number=0, opponent="last", seat=seat)
    assert adapter.play(match) == expected
