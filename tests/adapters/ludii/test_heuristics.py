"""Each name must give Alpha-Beta exactly the terms and the weights that it says."""

import re

import pytest

from rcp_runner import SetupError
from tests.adapters.ludii import probes

CORNERS = """(game "Corners" (players 2)
    (equipment {(board (square 3)) (piece "Disc" Each) (regions P1 {0}) (regions P2 {8})})
    (rules (play (move Add (to (sites Empty)))) (end (if (is Full) (result All Draw)))))"""
SUM = "(heuristics {\n  (mobilitySimple weight:0.1)  // Ties.\n  (material weight:1.0)\n})\n"


def test_the_heuristics_are_those_that_ludii_names(inside):
    # The rest need the number of a region or a player.
    plain = [name for name in inside(probes.heuristic_names) if not re.search("Regions?Prox", name)]
    found = {name: inside(probes.terms, name) for name in inside(probes.ask, "default_agents")}
    assert found == {name: [(name[:-3], {"Pos": 1, "Neg": -1}[name[-3:]])] for name in plain}


def test_weights_reach_the_search(inside):
    terms = inside(probes.terms, "alphabeta:Score=-2,Material=0,CurrentMoverHeuristic=0.001")
    assert terms == [("CurrentMoverHeuristic", 0.001), ("Score", -2)]


@pytest.mark.parametrize(
    ("weights", "site"),
    [
        ("RegionProximity0=1", 0),
        ("RegionProximity1=1", 8),
        ("PlayerRegionsProximity1=1", 0),
        ("PlayerRegionsProximity2=1", 8),
        ("RegionProximity0=1,CentreProximity=0.1", 0),
        ("RegionProximity0=0.1,CentreProximity=1", 4),
    ],
)
def test_the_weightiest_term_chooses_the_move(inside, tmp_path, weights, site):
    (game := tmp_path / "corners.lud").write_text(CORNERS)
    played = inside(probes.play, str(game), f"alphabeta:{weights},depth=1")
    assert re.search(r"Move=.*?to=(\d+)", played["record"])[1] == str(site)


@pytest.mark.parametrize("term", ["RegionProximity2", "PlayerRegionsProximity3", "Score"])
def test_a_sum_plays_only_where_every_term_applies(inside, tmp_path, term):
    (game := tmp_path / "corners.lud").write_text(CORNERS)
    assert inside(probes.ask, "can_play", str(game), f"alphabeta:Material=1,{term}=0")
    assert not inside(probes.ask, "can_play", str(game), f"alphabeta:Material=1,{term}=1")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_file_is_the_same_agent_as_its_weights(inside, tmp_path, encoding, newline):
    (file := tmp_path / "my sum.txt").write_text(SUM, encoding=encoding, newline=newline)
    assert inside(probes.terms, f"alphabeta:file={file}") == [
        ("MobilitySimple", 0.1),
        ("Material", 1),
    ]
    names = (f"alphabeta:file={file}", "alphabeta:Material=1,MobilitySimple=.1")
    assert len({inside(probes.ask, "canonical_agent", name) for name in names}) == 1


def test_a_file_is_in_the_fingerprint_and_may_not_be_edited(inside, tmp_path):
    files = {tmp_path / "a.txt": SUM, tmp_path / "b.txt": SUM.replace("0.1", "0.2")}
    for file, text in files.items():
        file.write_text(text)
    digests = {inside(probes.ask, "agent_fingerprint", f"alphabeta:file={file}") for file in files}
    assert len(digests - {None}) == 2
    file.write_text(SUM)
    with pytest.raises(SetupError, match=r"b.txt was edited"):
        inside(probes.ask, "agent_fingerprint", f"alphabeta:file={file}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "finds no heuristics"),
        (SUM.replace("material", "materail"), "finds no heuristics"),
        (SUM.replace("weight:1", "wieght:1"), "finds no heuristics"),
        (SUM + SUM, "holds 2 lists of heuristics"),
        (SUM.replace("0.1", "0.0005"), "mobilitySimple.*ignores weights below 0.001"),
    ],
)
def test_a_file_that_ludii_would_misread_is_refused(inside, tmp_path, text, message):
    (file := tmp_path / "sum.txt").write_text(text)
    with pytest.raises(SetupError, match=message):
        inside(probes.ask, "check_agent", f"alphabeta:file={file}")
