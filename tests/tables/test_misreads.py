"""Tables that could be taken for something else give the right values, or a question."""

import json

import pytest

from rcp_runner import SetupError
from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.reader import open_table

SIGNED = "game,agent,reward\nhex,a,-1\nhex,a,0\nhex,a,1\nhex,a,-1\n"
BY_AGENT = "Model,Hex,Go\nuct,0.5,0.25\nab,1,\n"
NUMBERED = "game,agent,reward,n\nhex,a,1,0\nhex,a,0,1\nhex,a,1,2\nhex,a,1,3\n"
BY_NUMBER = {"game_column": "1", "agent_column": "2", "reward_column": "3"}


def results(rows):
    return [(row.reward, row.count) for row in rows]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (SIGNED, {"reward_range": (-1, 1)}, [(0, 1), (0.5, 1), (1, 1), (0, 1)]),
        ("game,agent,reward\ng,a,1\ng,a,4", {"reward_range": (5, 1)}, [(1, 1), (0.25, 1)]),
        ('game,agent,reward\ng,a,"-1,000"', {"reward_range": (-2000, 2000)}, [(0.25, 1)]),
        ("game,agent,wins,played\ng,a,3,10\ng,b,0,0", {"clip": True}, [(1, 3), (0, 7)]),
        ("game,agent,wins,games\ng,a,3,10", {}, [(1, 3), (0, 7)]),
        ("game,agent,wins,ties,total\ng,a,3,1,10", {}, [(1, 3), (0.5, 1), (0, 6)]),
        ("game,agent,losses,draws,wins\ng,a,4,2,0\ng,b,,,", {}, [(0.5, 1), (0.5, 1), (0, 4)]),
        ("agent,games,wins,losses\na,3,2,1", {"game": "g"}, [(1, 2), (0, 1)]),
        ("game,agent,win rate,wins,matches\ng,a,0.45,4,10", {}, [(0.45, 10)]),
        (NUMBERED, {"ignore_column": ("n",)}, [(1, 1), (0, 1), (1, 1), (1, 1)]),
        (NUMBERED, {"count_column": "n"}, [(0, 1), (1, 2), (1, 3)]),
        ("game,agent,reward,n\ng,a,0.5,20\ng,b,1,30", {}, [(0.5, 20), (1, 30)]),
        ("game,agent,win rate (%)\ng,a,1", {}, [(0.01, None)]),
        ("game,agent,Win rate %\ng,a,1\ng,b,50%", {}, [(0.01, None), (0.5, None)]),
        ("game,agent,win_rate_pct\ng,a,1", {}, [(0.01, None)]),
        ("game,agent,mean [%]\ng,a,1", {"reward_range": (0, 1)}, [(1, None)]),
        ("game,a (%),b\ng,1,1", {}, [(0.01, None), (1, None)]),
        ("win rate (%),a,b\ng,1,0", {}, [(0.01, None), (0, None)]),
        ("hex,a,1\nhex,a,0.5", BY_NUMBER, [(1, 1), (0.5, 1)]),
        ("Title\n\nhex;a;0,5\nhex;a;1", BY_NUMBER, [(0.5, 1), (1, 1)]),
        ("Spiel,Bot,Punkte\nhex,a,1", BY_NUMBER, [(1, 1)]),
    ],
)
def test_rewards_and_counts(read, text, options, expected):
    assert results(read(text, **options)[1]) == expected


@pytest.mark.parametrize(
    ("column", "seconds"),
    [
        ("cost (ms)", 1.5),
        ("Cost_ms", 1.5),
        ("cost\uff08ms\uff09", 1.5),
        ("cost [µs]", 0.0015),
        ("cost (min)", 90_000),
        ("cost (s)", 1500),
        ("cost (ticks)", 1500),
        ("cost_min", None),
    ],
)
def test_costs_become_seconds(read, column, seconds):
    assert read(f"game,agent,reward,{column}\ng,a,1,1500")[1][0].cost == seconds


def test_clipping_says_what_it_changed(read, caplog):
    read(SIGNED, clip=True)
    assert "changed 2 cells" in caplog.text
    assert "--reward-range=-1..1" in caplog.text


@pytest.mark.parametrize("corner", ["Model", "agent", "", "Teilnehmer"])
def test_a_row_for_each_agent(read, corner):
    _, rows = read(BY_AGENT.replace("Model", corner), transpose=True)
    assert [row[1:4] for row in rows] == [
        ("Hex", "uct", 0.5),
        ("Go", "uct", 0.25),
        ("Hex", "ab", 1),
    ]


@pytest.mark.parametrize(
    "name", ["Overall", "All", "Average_Rank", "Wins", "AvgScore", "All games", "Std. dev", "Max"]
)
def test_the_margins_of_a_matrix_are_left_out(read, caplog, name):
    text = f"game,Score,{name}\nAll Queens,0.5,0.75\n{name},1,1\n"
    assert [row[1:4] for row in read(text)[1]] == [("All Queens", "Score", 0.5)]
    assert f"left out: {name!r}" in caplog.text
    assert len(read(text, keep=(name,))[1]) == 4


def test_sums_in_a_list_are_left_out_but_an_export_has_none(read, caplog):
    rows = "hex,max,1,9\nAll,max,1,9\nhex,Overall,1,9\n"
    assert [row[1:3] for row in read("game,agent,mean,matches\n" + rows)[1]] == [("hex", "max")]
    assert "'All', 'Overall'" in caplog.text
    assert len(read("game,agent,mean,matches,cost,lower,upper\n" + rows)[1]) == 3


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (SIGNED, {}, r"'-1' is outside 0 to 1.*--reward-range=-1\.\.1"),
        (SIGNED, {"reward_range": (0, 5)}, "outside --reward-range"),
        (SIGNED, {"reward_range": (0, 5), "percent": True}, "not both"),
        ("game,agent,wins,played\ng,a,3,9", {"mean_column": "wins", "clip": True}, "wins-column"),
        ("game,agent,wins\ng,a,3", {}, "out of how many"),
        ("game,agent,wins,played\ng,a,3,2", {}, "line 2: .* come to 3, not 2"),
        ("game,agent,wins,losses,played\ng,a,3,2,9", {}, "come to 5, not 9.*--draws-column"),
        ("game,agent,wins,losses\ng,a,3,", {}, "line 2: the wins or losses are missing"),
        ("game,agent,wins (%),played\ng,a,30,90", {}, "--mean-column"),
        ("game,agent,wins,draws,losses\ng,a,0,5000001,0", {}, "limit of 5,000,000 draws"),
        (BY_AGENT, {}, "is each row an agent.*--transpose"),
        (BY_AGENT.replace("Model", "Agents"), {}, "--transpose"),
        (",algorithm,Hex\n0,uct,1\n", {}, "--transpose"),
        (BY_AGENT, {"transpose": True, "cost_column": "Go"}, "--cost-column does not apply"),
        ("uct,ab\n0.5,1\n", {}, "'uct' holds fractions"),
        (NUMBERED, {}, "--count-column 'n'.*--ignore-column 'n'"),
        ("game,agent,reward,count\ng,a,1,2\ng,a,0,2", {}, "--ignore-column 'count'"),
        ("game,agent,mean,n\ng,a,1,1\ng,b,0,2\ng,c,0,3", {}, "--ignore-column 'n'"),
        ("hex,uct,1\ngo,uct,0", {}, "no header was found.*--game-column 1"),
        ("hex,uct,first,1\ngo,uct,second,0", {}, "no header was found"),
        ("hex,uct,1", BY_NUMBER | {"cost_column": "4"}, "columns run from 1 to 3"),
        ("hex,uct,1", BY_NUMBER | {"agent_column": "1"}, "two purposes"),
        (SIGNED, {"game": "go"}, "--game is for a table with no column of games"),
        ("% runs\n@RELATION r\n@ATTRIBUTE game STRING\n@DATA\nhex,a,1", {}, "an ARFF file"),
        ("agent,estimate,lower,upper,games_won\na,0.5,0.4,0.6,1", {}, "each agent's estimate"),
        ("game,agent,chance\ng,a,1", {}, "a campaign's answer"),
        ("game,agent,elo,lower,upper,score,matches\ng,a,0,0,0,1,9", {}, "ratings, not results"),
        ("game,agent,estimate,chance\ng,a,1,1", {}, "predictions"),
        ("game,stochastic,size\ng,False,1", {}, "features of games"),
        ('[{"game": "g", "agent": "a", "reward": 1},\n{"game": "g"', {}, "line 2: .*whole JSON"),
        ('{"game": "g", "agent": "a", "reward": 1}\n{"x": 1}', {}, "line 2: .*lacks the key 'x'"),
        ("[\n]\n", {}, "it is empty"),
    ],
)  # fmt: skip
def test_doubt_gets_a_question(read, text, options, message):
    with pytest.raises(SetupError, match=message):
        read(text, **options)


RECORDS = [
    {"game": "'=x", "agent": " a}, {", "reward": 0.25, "cost": None, "details": {"n": [1]}},
    {"game": "-1", "agent": "é", "reward": "1", "cost": 1.125, "details": None},
] * 200


@pytest.mark.parametrize(
    "text",
    [json.dumps(RECORDS), json.dumps(RECORDS, indent=2), "\n".join(map(json.dumps, RECORDS))],
    ids=["one line", "indented", "an object a line"],
)
def test_json_is_read_with_names_as_they_are(read, text):
    expected = [("'=x", " a}, {", 0.25, 1, None), ("-1", "é", 1, 1, 1.125)] * 200
    assert [row[1:6] for row in read(text)[1]] == expected


def test_the_summary_says_what_was_taken_as_what(saved):
    rows = "".join(f"g{n},uct,{10 * n},1500,x\n" for n in range(6))
    path = saved("Spiel,agent,reward (%),cost (ms),host\n" + rows)
    with open_table(path, TableOptions(game_column="1")) as table:
        list(table)
    assert table.summary() == [
        f"Read {path} as one row a match:",
        "  6 games from 'Spiel': g0, g1, g2, g3 and 2 more",
        "  1 agent from 'agent': uct",
        "  Rewards from 'reward (%)', in percent: 0, 0.1, 0.2, 0.3, ...; mean 0.25",
        "  Costs from 'cost (ms)', the first 1.5 seconds",
        "  Columns not used: 'host'",
    ]
