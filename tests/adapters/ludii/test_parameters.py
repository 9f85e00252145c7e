"""Each key of Ludii's own agents takes effect, by the engine's counters, or else is refused."""

import pytest

from rcp_adapters.ludii.agents import BUILT_IN
from rcp_adapters.ludii.mcts import NAMED_VARIANTS
from rcp_runner import SetupError
from tests.adapters.ludii import probes

SMALL_HEX = "Hex; Board Size/3x3; Swap Rules/Off"
ONE_MOVE_WINS = """(game "One" (players 2) (equipment {(board (square 2)) (piece "Disc" Each)})
    (rules (play (move Add (to (sites Empty))))
    (end {(if (is Occupied 0) (result P1 Win)) (if (is Empty 0) (result All Draw))})))"""
SELECTIONS = ("ucb1", "ucb1tuned", "ucb1grave", "progressivehistory")


def heeding(limit):
    return [name for name, keys in BUILT_IN.items() if limit in keys.model_fields]


@pytest.mark.parametrize("name", ["mcts", *heeding("iterations")])
def test_an_agent_makes_exactly_its_iterations(inside, name):
    assert "17 iterations" in inside(probes.after_one_move, SMALL_HEX, f"{name}:iterations=17")


@pytest.mark.parametrize("name", ["alphabeta", "MaterialPos", *heeding("depth")])
def test_an_agent_searches_to_exactly_its_depth(inside, name):
    assert " depth 2." in inside(probes.after_one_move, "Tic-Tac-Toe", f"{name}:depth=2")


@pytest.mark.parametrize("name", NAMED_VARIANTS)
def test_a_variant_has_the_parts_of_ludiis_own(inside, name):
    spelt = "mcts:" + ",".join(f"{key}={value}" for key, value in NAMED_VARIANTS[name].items())
    assert inside(probes.mcts_parts, spelt) == inside(probes.mcts_parts, name)
    assert inside(probes.mcts_parts, spelt) != inside(probes.mcts_parts, "MC-GRAVE")


@pytest.mark.parametrize("selection", SELECTIONS)
def test_exploration_spreads_the_visits(inside, tmp_path, selection):
    (game := tmp_path / "one.lud").write_text(ONE_MOVE_WINS)
    name = f"mcts:selection={selection},iterations=200,exploration="
    narrow, wide = (
        max(inside(probes.search, str(game), name + each)["most visits"] for _ in range(8))
        for each in ("0", "1000")
    )
    assert wide < 190 < narrow


def test_playouts_learn_what_their_kind_learns(inside):
    found = {
        playout: inside(probes.search, SMALL_HEX, f"mcts:playout={playout},iterations=20")
        for playout in ("random", "mast", "nst")
    }
    learnt = {
        key: (each["move statistics"] > 0, each["n-grams"] > 0) for key, each in found.items()
    }
    assert learnt == {"random": (False, False), "mast": (True, False), "nst": (True, True)}


@pytest.mark.parametrize("playout", ["random", "mast", "nst"])
def test_playouts_stop_at_their_cap(inside, playout):
    name = f"mcts:playout={playout},playout_cap=2,iterations=10"
    assert inside(probes.search, SMALL_HEX, name)["playout moves"] in range(10, 21)


@pytest.mark.parametrize("bounds", [True, False])
def test_score_bounds_solve_a_small_game(inside, bounds):
    name = f"mcts:score_bounds={bounds},iterations=500"
    assert inside(probes.search, "Spline; Board Size/2x2", name)["proven"] == bounds


@pytest.mark.parametrize("reuse", [True, False])
def test_a_reused_tree_keeps_its_visits(inside, reuse):
    found = inside(probes.search, SMALL_HEX, f"mcts:tree_reuse={reuse},iterations=100", moves=2)
    assert (found["root visits"] > 100) == reuse


def test_the_opponent_has_limits_of_its_own(inside):
    """Depth 9 solves the game, and depth 1 would not see a threat."""
    rewards = [
        inside(probes.play, SMALL_HEX, "NullHeuristicPos:depth=1", number=1, **settings)["reward"]
        for settings in [{"opponent": "NullHeuristicPos:depth=9", "rotate_seats": True}] * 5
    ]
    assert rewards == [0] * 5


@pytest.mark.parametrize(
    ("agent", "opponent", "timed"),
    [
        ("UCT:iterations=5", "MaterialPos:depth=1", False),
        ("UCT:iterations=5", "Random", False),
        ("UCT:iterations=5,seconds=9", "Random", True),
        ("Random", "MaterialPos", True),
    ],
)
def test_a_match_is_timed_if_either_side_has_a_clock(inside, agent, opponent, timed):
    played = inside(probes.play, SMALL_HEX, agent, opponent=opponent)
    assert played["timed"] == timed
    assert (played["overrun"] is not None) == ("seconds" in agent)


def test_two_spellings_of_one_agent_are_equal_and_no_others(inside):
    agents = [
        ["UCT", "mcts", "UCT:seconds=0.5", "mcts:playout=Random, tree_reuse=yes"],
        ["UCT:iterations=100", "mcts:iterations=100,selection=UCB1"],
        ["UCT:iterations=100,seconds=0.5"],
        ["UCB1-GRAVE", "mcts:selection=UCB1-GRAVE"],
        ["mcts:exploration=0.6,playout=mast", "mcts:playout=MAST,exploration=.60"],
        ["MaterialPos:depth=2", "alphabeta:depth=2,Material=1.0,Score=0"],
        ["MaterialPos:depth=3"],
        ["MaterialNeg:depth=2"],
        ["NullHeuristicPos", "alphabeta:Material=0"],
        ["Alpha-Beta", "alphabeta"],
    ]
    texts = [{inside(probes.ask, "canonical_agent", name) for name in same} for same in agents]
    assert [len(each) for each in texts] == [1] * len(agents)
    assert len(set().union(*texts)) == len(agents)
    listed = inside(probes.ask, "agents")
    assert len({inside(probes.ask, "canonical_agent", name) for name in listed}) == len(listed)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("UCT:depth=2", r"would ignore 'depth'. Limit it by iterations or seconds"),
        ("alphabeta:Iterations=2", r"would ignore 'iterations'. Limit it by depth or seconds"),
        ("Ludii AI:iterations=2", r"would ignore 'iterations'. Limit it by seconds"),
        ("Random:seconds=1", r"would ignore 'seconds'. It takes no limit"),
        ("search.minimax.AlphaBetaSearch:iterations=2", r"would ignore 'iterations'"),
        ("UCT:exploration=1", r"Unknown key 'exploration'.*write mcts:"),
        ("UCT:iterations=0", r"iterations = '0'"),
        ("mtcs:iterations=5", r"Did you mean 'mcts'"),
        ("mcts:explorationConstant=1", r"Did you mean 'exploration'"),
        ("mcts:selection=grave", r"should be 'ucb1', 'ucb1tuned', 'ucb1grave' or"),
        ("mcts:exploration=nan", r"exploration = 'nan'"),
        ("alphabeta:Materail=1", r"Did you mean 'Material'"),
        ("alphabeta:RegionProximity=1", r"Did you mean 'RegionProximity0'"),
        ("alphabeta:Material=0.0001", r"ignores weights below 0.001"),
        ("alphabeta:file=absent.txt", r"absent.txt cannot be read"),
        ("alphabeta:file=a.txt,Material=1", r"either a file or weights"),
    ],
)
def test_what_ludii_would_ignore_is_refused(inside, name, message):
    with pytest.raises(SetupError, match=message):
        inside(probes.ask, "check_agent", name)
