import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rcp_runner import SetupError
from rcp_runner.tables import reader, sheet
from rcp_runner.tables.layout import Shape
from rcp_runner.tables.options import TableOptions
from rcp_runner.tables.reader import Row, Table, open_table
from rcp_runner.tables.text import write_csv


def values(rows):
    return [row[1:6] for row in rows]


def test_one_row_a_match(read):
    shape, rows = read(
        'game,agent,reward,cost,seed,matches\nhex,uct,1,2.5,7,\n\n"two\nlines",uct,0.25,,,8\nhex,uct,0,0,x,1'
    )
    assert shape is Shape.MATCHES
    assert rows == [
        Row(2, "hex", "uct", 1, 1, 2.5, 7),
        Row(4, "two\nlines", "uct", 0.25, 8, None, None),
        Row(6, "hex", "uct", 0, 1, 0, None),
    ]


def test_one_row_a_pair_leaves_out_pairs_without_results(read):
    shape, rows = read("game,agent,mean,matches\nhex,a,0.5,10\nhex,b,,0\nhex,c,0,0\nhex,d,1,\n")
    assert shape is Shape.PAIRS
    assert values(rows) == [("hex", "a", 0.5, 10, None), ("hex", "d", 1, None, None)]


PAIRS = [("Mū Tōrere", "uct", 0.125, 1285, 1460.5), ("Go, small", "ab", 1, 12, 3)]
CLEAN = 'game,agent,mean,matches,cost\nMū Tōrere,uct,0.125,1285,1460.5\n"Go, small",ab,1,12,3\n'
SAVED_OR_TYPED = {
    "clean": CLEAN,
    "excel": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Results, March\n,,,,\nExported,2024\n\n" + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,,,\n"),
    "header spelling": " Game_Name,AGENT,Win rate,N,Cost (s)\n" + CLEAN.partition("\n")[2],
    "european": "sep=;\ngame;agent;mean;matches;cost\n"
    "Mū Tōrere;uct;0,125;1.285;1.460,5\nGo, small;ab;1;12;3\n",
    "tabs": "game\tagent\tmean\tmatches\tcost\n"
    "Mū Tōrere\tuct\t12.5%\t1\xa0285\t1,460.5\nGo, small\tab\t100 %\t12\t3\n",
    "padded": CLEAN.replace("0.125,1285,", ' 0.125 , "1,285",').replace(",uct", " , uct "),
    "data frame": ',cost,game,agent,mean,matches\n'
    '0,1460.5,Mū Tōrere,uct,1.25e-1,1285.0\n1,3,"Go, small",ab,1,12\n',
    "joined": CLEAN.replace('"Go', 'game,agent,mean,matches,cost\n"Go'),
    "total": CLEAN + "Total,,1.125,1297,1463.5\n",
}  # fmt: skip


@pytest.mark.parametrize("kind", SAVED_OR_TYPED)
def test_files_as_people_save_them_read_like_clean_ones(read, kind):
    assert values(read(SAVED_OR_TYPED[kind])[1]) == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "Game Name,uct,ab\nhex,12.5,\ngo,0,100\n",
        "ID,uct,Game,ab,Remarks\n1,12.5,hex,,checked\n2,0,go,100,\n",
        ",uct,ab\nhex,12.5,NA\ngo,0,100\n",
        "Win rates, in percent\nExported;2024\n\nSpiel;uct;ab\nhex;12,5;-\ngo;0;100\n",
        ",game,uct,ab,\n0,hex,12.5\n1,go,0,100,a note\nNo timeouts.\n",
        "game,uct,ab,Average\nhex,12.5,,12.5\ngo,0,100,50\nTotal,12.5,100,\n",
    ],
)
def test_games_by_agents(read, text):
    shape, rows = read(text, percent=True)
    assert shape is Shape.MATRIX
    assert [row[1:5] for row in rows] == [
        ("hex", "uct", 0.125, None),
        ("go", "uct", 0, None),
        ("go", "ab", 1, None),
    ]


def test_agents_in_a_matrix_may_be_named_by_numbers(read):
    assert [row.agent for row in read("game,10,100\nhex,0.5,1\n")[1]] == ["10", "100"]


def test_options_name_columns_and_settle_doubts(read):
    text = "Spiel;Bot;reward;Partien;Zeit\nMühle;uct;-0,2;4;1.500\n"
    _, rows = read(
        text.encode("cp1252"),
        encoding="cp1252",
        game_column="spiel",
        agent_column="Bot",
        mean_column="reward",
        count_column="Partien",
        cost_column="Zeit",
        clip=True,
        decimal=".",
    )
    assert values(rows) == [("Mühle", "uct", 0, 4, 1.5)]


HEAD = "game,agent,reward,cost\n"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "it is empty"),
        (HEAD, {}, "no results under the header"),
        ("hex,0.5,1\ngo,1,0\n", {}, "no header was found"),
        ("game,uct,ab\nhex,0.5,44\n", {}, "line 2, column 'ab': '44' is outside.*--percent"),
        (HEAD + "hex,uct,-0.1", {}, "line 2, column 'reward'.*--clip"),
        (HEAD + "hex,uct,101", {"percent": True}, "outside 0 to 100"),
        (HEAD + "hex,uct,nan", {"clip": True}, "'nan' is not a number"),
        (HEAD + "hex,uct,1\nhex,uct", {}, "line 3, column 'reward': '' is not a number"),
        (HEAD + "hex,,1", {}, "column 'agent': '' is empty"),
        (HEAD + "hex,uct,1,-3", {}, "column 'cost': '-3' is negative"),
        (HEAD + "hex,uct,0,5,1,5", {}, "line 2: the row has 6 cells and the header 4"),
        (HEAD + 'hex,uct,1\n"hex,uct,1\ngo,uct,1', {}, "line 3: .*quote that is not closed"),
        ("game;agent;reward;cost\nhex;uct;1;1.500", {}, "'1.500' may be .* --decimal"),
        ("game,agent,mean,matches\nhex,uct,1,2.5", {}, "not a number of matches"),
        ("game,agent,mean\nhex,uct,1\nhex,uct,0", {}, "line 3: .*already has a mean on line 2"),
        ("game,uct,uct\nhex,1,0", {}, "two columns are named 'uct'"),
        ("game,uct,\nhex,1,0", {}, "line 2: column 3 has a result but no agent"),
        ("game,agent,Reward,reward\nhex,uct,1,0", {}, "could both be the reward"),
        ("game,agent,score\nhex,uct,1", {}, "--reward-column .* --mean-column"),
        ("game,reward\nhex,1", {}, "--agent-column"),
        ("game,bot,score\nhex,uct,1", {}, "read as games by agents.*--agent-column"),
        (HEAD + "hex,uct,1", {"cost_column": "cots"}, "--cost-column: .*Did you mean 'cost'"),
        (HEAD, {"reward_column": "a", "mean_column": "b"}, "not both"),
        ((HEAD + "Mühle,uct,1").encode("cp1252"), {}, "--encoding cp1252"),
        (HEAD.encode("utf-16-le"), {}, "--encoding utf-16"),
        (HEAD, {"encoding": "klingon"}, "--encoding klingon"),
        (HEAD, {"name": "table.xlsx"}, "Save it as CSV"),
        pytest.param(HEAD + "x" * 1_001 + ",uct,1", {}, "limit of 1,000 characters", id="name"),
        pytest.param("," * 1_000_001, {}, "limit of 1,000,000 characters", id="line"),
    ],
)
def test_a_fault_is_named_with_its_remedy(read, content, options, message):
    with pytest.raises(SetupError, match=message):
        read(content, **options)


@pytest.mark.parametrize("limit", ["MOST_PAIRS", "MOST_BYTES"])
def test_a_table_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(reader if limit == "MOST_PAIRS" else sheet, limit, 1)
    with pytest.raises(SetupError, match="over the limit of 1 "):
        read(CLEAN)


@pytest.mark.parametrize("names", [("Hex", "hex"), ("Caf\xe9", "Cafe\u0301")])
def test_names_that_look_alike_stay_apart_with_a_warning(read, caplog, names):
    _, rows = read(HEAD + "".join(f"{name},uct,1\n" for name in names))
    assert tuple(row.game for row in rows) == names
    assert "count as different names" in caplog.text


def written(header, rows):
    stream = io.StringIO(newline="")
    write_csv(stream, header, rows)
    stream.seek(0)
    return stream


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    names = ["=1+1", "+x", "-x", "@x", "\tx", "'=x", "'Tis"]
    assert written(names, [[-1.5, None, 3]]).read() == (
        "'=1+1,'+x,'-x,'@x,'\tx,''=x,'Tis\n-1.5,,3\n"
    )


NAMES = st.text("'=+-@ \t\r\n\",;|aé1", min_size=1, max_size=6)


@given(game=NAMES, agent=NAMES)
@example(game="'", agent="' ")
@example(game=";", agent=";1;2;3")
@example(game="a\rb", agent="''=x")
def test_any_name_comes_back_unchanged(game, agent):
    listed = written(["game", "agent", "reward", "cost"], [[game, agent, 1, None]])
    matrix = written(["game", "other", agent], [[game, None, 1]])
    for stream in (listed, matrix):
        assert [row[1:4] for row in Table("table.csv", stream, TableOptions())] == [
            (game, agent, 1)
        ]


@pytest.mark.parametrize(
    ("name", "options", "shape", "rows", "games"),
    [
        ("gvgai.csv", {"clip": True}, Shape.PAIRS, 2_913, 108),
        ("ludii-heuristics.csv", {}, Shape.PAIRS, 20_622, 910),
        ("ludii-matches.csv", {}, Shape.MATCHES, 26_950, 50),
        ("ludii-matrix-percent.csv", {"percent": True}, Shape.MATRIX, 774, 40),
    ],
)
def test_real_tables(published_tables, name, options, shape, rows, games):
    with open_table(published_tables / name, TableOptions(**options)) as table:
        found = [row.game for row in table]
    assert (table.shape, len(found), len(set(found))) == (shape, rows, games)
