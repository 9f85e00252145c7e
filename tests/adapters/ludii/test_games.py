"""Which games there are, what they say of themselves, and how their matches are capped and kept."""

import csv
import zipfile

import pytest

from tests.adapters.jvm.support import engine
from tests.adapters.ludii import probes

# Each game is won by player 1 with the third move.
SERIES = """(match "Series" (games {(subgame "Spline" "Board Size/2x2")})
    (end {(if (>= (matchScore P1) 3) (result P1 Win)) (if (>= (matchScore P2) 3) (result P2 Win))}))
"""


@pytest.fixture
def whole_source_tree():
    with zipfile.ZipFile(engine("LUDII_JAR")) as jar:
        if "lud/test/eric/recons/Senet.lud" not in jar.namelist():
            pytest.skip("this jar lacks the test games of Ludii's source tree")


def test_the_default_games_are_the_real_ones(inside, whole_source_tree):
    games = inside(probes.ask, "default_games")
    features = inside(probes.ask_of_each, "quick_features", games)
    folders = {each["category"] for each in features.values()}
    assert len(games) > 1000
    assert {folder.split("/")[0] for folder in folders} == {
        *("board", "dominoes", "experimental", "math", "puzzle", "reconstruction")
    }
    assert not any("pending" in folder for folder in folders)


@pytest.mark.parametrize(
    ("game", "category"),
    [
        ("Senet", "board/race/escape"),
        ("Hnefatafl", "board/war/custodial"),
        ("Ludus Coriovalli", "board/hunt"),
        ("Test Match", "test/eric"),
    ],
)
def test_a_name_is_the_real_game_before_any_other(inside, whole_source_tree, game, category):
    assert inside(probes.ask, "game_features", game)["category"] == category


def test_a_game_that_does_not_compile_may_stay_in_a_campaign(inside, whole_source_tree):
    inside(probes.ask, "check_game", name := "test/eric/recons/Senet")
    with pytest.raises(ValueError, match="cannot compile"):
        inside(probes.ask, "can_play", name, "UCT")


def test_only_games_whose_rewards_changed_have_a_new_revision(inside, whole_source_tree, tmp_path):
    revisions = inside(probes.ask_of_each, "scoring_revision", inside(probes.ask, "games"))
    revised = {game for game, revision in revisions.items() if revision}
    matches = {"Bul", "Grand Trictrac", "Julbahar", "Mahbouseh", "Mughrabieh", "Tavli"}
    assert revised == matches | {"Senet", "Hnefatafl", "Ludus Coriovalli"}
    (own := tmp_path / "series.lud").write_text(SERIES)
    assert inside(probes.ask, "scoring_revision", str(own)) == 1
    assert inside(probes.ask, "scoring_revision", "Bul; Players/2") == 1


@pytest.mark.parametrize("game", ["Tavli", "Bul"])
@pytest.mark.parametrize(("cap", "end"), [("max_turns", "TurnLimit"), ("max_moves", "MoveLimit")])
def test_a_capped_match_of_several_games_is_a_draw(inside, game, cap, end):
    played = inside(probes.play, game, "Random", **{cap: 3})
    assert (played["reward"], played["end"]) == (0.5, end)


@pytest.mark.parametrize(
    ("caps", "outcome"),
    [
        ({}, (1, 9, "NaturalEnd")),
        ({"max_moves": 9}, (1, 9, "NaturalEnd")),
        ({"max_moves": 8}, (0.5, 8, "MoveLimit")),
        ({"max_moves": 6}, (0.5, 6, "MoveLimit")),
        ({"max_turns": 5}, (1, 9, "NaturalEnd")),
        ({"max_turns": 4}, (0.5, 8, "TurnLimit")),
        ({"max_turns": 3}, (0.5, 6, "TurnLimit")),
    ],
)
def test_the_caps_bound_the_whole_of_a_match(inside, tmp_path, caps, outcome):
    (game := tmp_path / "series.lud").write_text(SERIES)
    played = inside(probes.play, str(game), "Random", **caps)
    assert (played["reward"], played["moves"], played["end"]) == outcome


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("Yavalath", {"players": 2, "stochastic": False, "NumCells": 61, "HexTiling": True}),
        ("Hex; Board Size/3x3", {"category": "board/space/connection", "NumPlayableSites": 9}),
        ("Senet", {"stochastic": True, "hidden_information": False, "HexTiling": False}),
        ("Tavli", {"stochastic": True, "Match": True}),
        ("Phantom Go", {"hidden_information": True, "simultaneous": False}),
        ("Rock-Paper-Scissors", {"simultaneous": True}),
        ("Yavalade", {"players": 3}),
    ],
)
def test_features(inside, game, expected):
    features = inside(probes.ask, "game_features", game)
    assert {name: features[name] for name in expected} == expected


def test_the_concepts_are_those_of_the_published_table(inside, published_tables):
    with (published_tables / "ludii-concepts.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row.pop("GameName") == "Yavalath")
    features = inside(probes.ask, "game_features", "Yavalath")
    assert len(row) == 511
    assert {name: features[name] for name in row} == {name: float(row[name]) for name in row}


@pytest.mark.parametrize(
    ("game", "max_turns"),
    [
        pytest.param("Hex; Board Size/4x4", 500, id="options and a swap rule"),
        pytest.param("Seega; Ruleset/Sebawee (Observed)", 20, id="a ruleset and a cap"),
        pytest.param("Royal Game of Ur", 20, id="dice"),
        pytest.param("Iterated Prisoners Dilemma", 500, id="simultaneous"),
        pytest.param("Yavalade", 500, id="three players"),
        pytest.param("{folder}/series.lud", 500, id="a file, of several games"),
    ],
)
def test_a_record_replays_in_ludii_to_the_same_outcome(inside, tmp_path, game, max_turns):
    (tmp_path / "series.lud").write_text(SERIES)
    for seed in (1, 2):
        # Its moves are checked, as a user's are, which must leave the dice alone.
        played = inside(
            probes.play, game.format(folder=tmp_path), "utils.RandomAI", seed, max_turns=max_turns
        )
        (file := tmp_path / "match.trl").write_text(played["record"])
        assert inside(probes.replay, file, max_turns) == 2 * played["reward"] - 1


@pytest.mark.parametrize(("game", "kept"), [("Tic-Tac-Toe", True), ("Yavalath", False)])
def test_many_games_stay_compiled_only_if_they_are_small(inside, game, kept):
    assert inside(probes.is_compiled_once, [game + ";" * more for more in range(17)]) == kept
