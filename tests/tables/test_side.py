import pytest

from rcp_runner import SetupError
from rcp_runner.tables import side
from rcp_runner.tables.names import match_names, respell
from rcp_runner.tables.side import read_features, read_means

FEATURES = {
    "Hex": {"size": 1210.5, "dice": False, "kind": "line"},
    "Go": {"dice": True, "kind": "none"},
    "Nim": {"size": -3},
}
CLEAN = "game,size,dice,kind\nHex,1210.5,false,line\nGo,,True,none\nNim,-3,,\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("game", "name") + "Nim,-3,,\nTotal,1207.5,1,\nFrom the manual.\n",
        "Features\n\nsize;Game;dice;kind\n1.210,5;Hex;no;line\n#DIV/0!;Go;YES;none\n-3;Nim;?;?\n",
        ",name,size,dice,kind\n0,Hex,1210.5,False,line\n1,Go,nan,True,none\n2,Nim,-3.0,,\n",
        '[{"game": "Hex", "size": 1210.5, "dice": false, "kind": "line"},'
        '{"game": "Go", "dice": true, "kind": "none"}, {"game": "Nim", "size": -3, "dice": null}]',
    ],
)
def test_features_are_numbers_booleans_and_categories(saved, text):
    found = read_features(saved(text))
    assert found == FEATURES
    assert [type(value) for value in found["Hex"].values()] == [float, bool, str]


def test_a_slip_among_numbers_is_pointed_out(saved, caplog):
    assert read_features(saved("game,size\na,1\nb,2\nc,1O"))["a"] == {"size": "1"}
    assert "'size' (which has '1O')" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game,agent,mean\nhex,a,1\nhex,b,0", "line 3: 'hex' has other features on line 2"),
        ("size,game\n1,hex\n2,hex", "other features"),
        ("game,size,size\nhex,1,2", "two columns are named 'size'"),
        ("game,size\n", "no features"),
        ("game,size\n,1", "line 2, column 'game': '' is empty"),
        (CLEAN, "line 4: .*limit of 9 cells"),
    ],
)
def test_a_fault_in_features_is_named(saved, monkeypatch, text, message):
    monkeypatch.setattr(side, "MOST_FEATURE_CELLS", 9)
    with pytest.raises(SetupError, match=message):
        read_features(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "game,a,b\nhex,70,25\nhex,80,\n",
        "Model,hex\na,0.75\nb,0.25\n",
        "game,agent,reward\nhex,a,1\nhex,a,0\nhex,b,-1\nhex,b,0\n",
        "game,agent,mean,matches\nhex,a,1,30\nhex,a,0,10\nhex,b,0.25,1\n",
        "game,agent,opponent,wins,draws,losses\nhex,b,a,0,2,2\n",
        "game,agent,opponent,reward\nhex,b,a,-1\nhex,a,b,0\n",
    ],
)
def test_earlier_means_need_no_options(saved, text):
    assert read_means(saved(text)) == {"hex": {"a": 0.75, "b": 0.25}}


def test_an_earlier_table_that_needs_options_is_sent_through_import(saved):
    with pytest.raises(SetupError, match=r"--reward-column.*import the table"):
        read_means(saved("game,agent,score\nhex,a,1"))


def test_names_match_across_case_and_punctuation_only_where_unambiguous():
    known = [
        "Nine Holes",
        "Alpha-Beta",
        "Go",
        "GO",
        "Hex",
        "c=1.5",
        "w=-1",
        "A*",
        "Tic Tac",
        "囲碁",
    ]
    names = ["Nine_Holes", "alphabeta", "go", "GO", "hex", "Hex", "c=15", "w=1", "A", "象棋"]
    assert match_names([*names, "tictac", "tic_tac"], known) == {
        "Nine_Holes": "Nine Holes",
        "alphabeta": "Alpha-Beta",
        "GO": "GO",
        "Hex": "Hex",
    }
    assert respell({"C_1_5": 1, "other": 2}, known) == {"c=1.5": 1, "other": 2}


def test_the_published_side_tables_work_as_they_are(published_tables):
    games = read_means(published_tables / "ludii-heuristics.csv")
    features = read_features(published_tables / "ludii-concepts.csv")
    assert (len(features), len(features["Senet"]), features["Senet"]["NumPlayers"]) == (
        1134,
        511,
        2,
    )
    assert len(match_names(features, games)) == len(games)
    earlier = read_means(published_tables / "ludii-earlier-percent.csv")
    assert len(earlier) == 549
    assert earlier["Ako_Okwe-Murray"]["CentreProximityNeg"] == pytest.approx(0.44)
