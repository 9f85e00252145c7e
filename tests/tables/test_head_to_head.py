import pytest

from rcp_runner import SetupError

HEAD = "game,agent,opponent,seat,reward\n"
BOTH_SIDES = "game,agent,opponent,wins,draws,losses\nhex,b,a,1,1,3\nhex,a,b,3,1,1\n"
LUDII = "agents,utilities\n" + "".join(
    f"\"('{first}' / '{second}')\",\"{utilities}\"\n"
    for first, second, utilities in [
        ("UCT", "A/B", "-1.0;1.0"),
        ("A/B", "UCT", "1.0;-1.0"),
        ("UCT", "A/B", "0.0;0.0"),
        ("UCT", "A/B", "-1.0;-1.0"),
    ]
)
PGN = """% An escaped line
[Event "One"]
[White "Fish \\"2\\""]
[Black "=Leela, Zero"]
[Result "1-0"]

1. e4 {a comment that quotes
[White "Nobody"]
} e5 ; an unclosed { in a comment to the line's end
2. Qh5 1-0

[Event "Two"]
[White "a"]
[Black "b"]
[Result "*"]

*
[White "b"] [Black "a"] [Result "1/2-1/2"] [Variant "Atomic"]
[White "a"]
[Black "b"]
[Result "0-1"]
"""


def duels(rows):
    return [(r.game, r.agent, r.opponent, r.seat, r.reward, r.count) for r in rows]


def test_rows_with_an_opponent(read, caplog):
    _, rows = read(HEAD + "hex,a,b,1,0.5\nhex,a,a,0,1\nhex,c,a,,1\n")
    assert duels(rows) == [("hex", "a", "b", 1, 0.5, 1), ("hex", "c", "a", None, 1, 1)]
    assert "1 match of an agent against itself" in caplog.text


def test_a_column_of_no_opponents_or_an_ignored_one_leaves_fixed_opponent_results(read):
    fixed = [("hex", "a", None, None, 1, 1)]
    assert duels(read(HEAD + "hex,a,,0,1")[1]) == fixed
    assert duels(read(HEAD + "hex,a,b,5,1", ignore_column=("opponent",))[1]) == fixed


def test_a_table_that_lists_both_sides_counts_once_when_told(read, caplog):
    assert sum(row.count for row in read(BOTH_SIDES)[1]) == 10
    assert "--both-sides" in caplog.text
    assert duels(read(BOTH_SIDES, both_sides=True)[1]) == [
        ("hex", "a", "b", None, reward, count) for reward, count in [(1, 3), (0.5, 1), (0, 1)]
    ]


def test_ludii_raw_results(read):
    assert duels(read(LUDII, game="Hex")[1]) == [
        ("Hex", "UCT", "A/B", 0, 0, 1),
        ("Hex", "A/B", "UCT", 0, 1, 1),
        ("Hex", "UCT", "A/B", 0, 0.5, 1),
        ("Hex", "UCT", "A/B", 0, 0.5, 1),
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_pgn(read, caplog, ending):
    assert duels(read(PGN.replace("\n", ending))[1]) == [
        ("chess", 'Fish "2"', "=Leela, Zero", 0, 1, 1),
        ("Atomic", "b", "a", 0, 0.5, 1),
        ("chess", "a", "b", 0, 0, 1),
    ]
    assert "left out 1 game with no result" in caplog.text
    assert {row.game for row in read(PGN, game="Chess")[1]} == {"Chess"}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (HEAD + "hex,a,b,0,1\nhex,a,,,1", {}, "line 3: some rows have an opponent"),
        (HEAD + "hex,a,b,2,1", {}, "'2' is not a seat"),
        ("game,agent,reward\nhex,a,1", {"seat": 0}, "--opponent-column"),
        (BOTH_SIDES + "go,a,b,1,0,0", {"both_sides": True}, "line 4: .*not listed alike"),
        (LUDII, {}, "Name it with --game"),
        (LUDII + "\"('a' / 'b' / 'c')\",1;0;-1", {"game": "g"}, "line 6: .*two-player"),
        (LUDII + "\"('a' / 'b')\",NaN;1", {"game": "g"}, "line 6: .*from -1 to 1"),
        (PGN.replace('"0-1"', '"+/-"'), {}, r"line 19: the game's result '\+/-'"),
        (PGN.replace('[Black "=Leela, Zero"]', ""), {}, "line 2: the game's Black tag is missing"),
    ],
)
def test_a_fault_is_named(read, text, options, message):
    with pytest.raises(SetupError, match=message):
        read(text, **options)
