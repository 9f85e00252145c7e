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
