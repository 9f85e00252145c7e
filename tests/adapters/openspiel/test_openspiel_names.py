import sys
from importlib import metadata

import pytest

from rcp_adapters.openspiel import OpenSpiel, agents, games
from rcp_runner import Match, RcpError, SetupError

pytest.importorskip("pyspiel")

BOTS = """
import random

class Column:
    def __init__(self, game, player, seed, column=0):
        self.column = column
    def step(self, state):
        state.apply_action(state.legal_actions()[0])  # Must not reach the real match.
        return self.column

class Shadow:
    def __init__(self, game, player, seed):
        self.state = game.new_initial_state()
    def inform_action(self, state, player, action):
        self.state.apply_action(action)
    def step(self, state):
        assert self.state.history() == state.history()
        action = random.choice(state.legal_actions())
        self.state.apply_action(action)
        return action

class NoSeed:
    def __init__(self, game): ...
"""


def adapter(**settings):
    return OpenSpiel(OpenSpiel.Settings(**settings))


@pytest.fixture
def bots(tmp_path, monkeypatch):
    (tmp_path / "my_bots.py").write_text(BOTS)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "my_bots.py"
    sys.modules.pop("my_bots", None)
    agents.parse_agent.cache_clear()


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("Conect_four", "Did you mean 'connect_four'"),
        ("misere(game=mankala())", "Did you mean 'mancala'"),
        ("hex(bord_size=5)", "Did you mean 'board_size'"),
        ("hex(board_size=big)", "Wrong type for parameter board_size"),
        ("hex(5)", "KEY=VALUE"),
        ("hex(board_size=5", "KEY=VALUE"),
        ("hex(board_size=5) x", "KEY=VALUE"),
        ("negotiation", "cannot be seeded"),
        ("misere(game=negotiation())", "cannot be seeded"),
        ("mfg_garnet", "models a population"),
        ("crossword", "does not list its legal actions"),
        ("zerosum(game=catch())", "cannot be scaled"),
        ("checkers(rows=6,columns=6)", "over before the first move"),
        ("misere", "cannot load"),
    ],
)
def test_unsuitable_games_are_refused(game, message):
    with pytest.raises(SetupError, match=message):
        adapter().check_game(game)


def test_a_game_that_crashes_the_engine_is_refused_by_name(rcp):
    refused = rcp("--game", "connect_four(rows=0)", "--matches", "1", code=2)
    assert "'connect_four(rows=0)'" in refused.stderr


def test_spaces_in_a_game_change_nothing():
    assert games.load("connect_four( rows = 4, columns=5 )").observation_tensor_shape() == [3, 4, 5]


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("MCTS", "Did you mean 'mcts'"),
        ("mcts:simulation=5", "Did you mean 'simulations'"),
        ("mcts:simulations=1", "greater than or equal to 2"),
        ("ismcts:horizn=5", "Did you mean 'horizon'"),
        ("mcts:rollouts=0", "greater than or equal to 1"),
        ("mcts:simulations=3000000000", "less than or equal"),
        ("alphabeta:heuristic=pieces", "'material'"),
        ("my_bots:Column", "my_bots.Column"),
        ("my_bot.Column", "No module named 'my_bot'"),
        ("my_bots.Colum", "Did you mean 'my_bots.Column'"),
        ("my_bots.Column:row=1", "unexpected keyword argument 'row'"),
        ("my_bots.NoSeed", r"must accept \(game, player, seed\)"),
    ],
)
def test_bad_agents_are_refused(bots, agent, message):
    with pytest.raises(SetupError, match=message):
        adapter().check_agent(agent)


def test_a_bad_opponent_is_refused_at_the_start():
    with pytest.raises(SetupError, match=r"opponent.*Did you mean 'random'"):
        adapter(opponent="randm")


def test_a_users_bot_plays_as_agent_and_as_opponent(bots):
    engine = adapter(opponent="my_bots.Column:column=3")
    played = [engine.play(Match("connect_four", "my_bots.Column", 0, n)) for n in range(2)]
    assert [(result.reward, result.details["moves"]) for result in played] == [(1, 7), (0, 7)]


def test_a_users_bot_hears_every_other_action_and_repeats_under_a_seed(bots):
    match = Match("pig(winscore=20)", "my_bots.Shadow", 5, 1)
    assert adapter().play(match) == adapter().play(match)


def test_a_users_bot_is_found_in_the_folder_where_the_command_is_typed(bots, rcp):
    flags = ("--game", "nim", "--agent", "my_bots.Shadow", "--matches", "2", "--workers", "1")
    assert "my_bots.Shadow" in rcp(*flags).stdout


def test_an_illegal_move_is_a_failure(bots):
    with pytest.raises(RcpError, match="chose 99"):
        adapter().play(Match("connect_four", "my_bots.Column:column=99", 0, 0))


@pytest.mark.parametrize(
    "spellings",
    [
        ("mcts", "mcts:simulations=100", "mcts: Solve=yes, rollouts=1"),
        ("ismcts:exploration=1", "ismcts:simulations=100,exploration=1.00"),
        ("alphabeta", "alphabeta:heuristic=zero,depth=2"),
        ("my_bots.Column", "my_bots.Column:column=0"),
    ],
)
def test_spellings_of_one_agent_are_noticed(bots, spellings):
    assert len({*map(adapter().canonical_agent, spellings)}) == 1


def test_different_agents_are_told_apart(bots):
    names = [*adapter().agents(), "my_bots.Column", "my_bots.Column:column=1", "my_bots.Shadow"]
    assert len({*map(adapter().canonical_agent, names)}) == len(names)
    on_a_clock = adapter(move_seconds=1).canonical_agent
    assert on_a_clock("mcts") != on_a_clock("mcts:simulations=100")


def test_every_key_is_described():
    keys = adapter().agent_keys()
    assert {*keys} == {"alphabeta", "ismcts", "mcts"}
    assert all(field.description for kind in keys.values() for field in kind.model_fields.values())


@pytest.mark.parametrize(
    ("game", "expected"),
    [
        ("tic_tac_toe", {"players": 2, "stochastic": False, "actions": 9, "max_length": 9}),
        ("hex(board_size=4)", {"actions": 16, "utility": "zero_sum"}),
        ("pig(players=3)", {"players": 3, "stochastic": True, "hidden_information": False}),
        ("misere(game=kuhn_poker())", {"hidden_information": True, "chance_outcomes": 3}),
        ("matrix_rps", {"simultaneous": True, "hidden_information": False}),
        ("goofspiel(imp_info=True)", {"simultaneous": True, "hidden_information": True}),
        ("2048", {"players": 1, "running_rewards": True, "observation_size": 16}),
    ],
)
def test_features_are_those_of_the_game_with_its_parameters(game, expected):
    features = adapter().game_features(game)
    assert {name: features[name] for name in expected} == expected


@pytest.mark.parametrize(("found", "problem"), [(None, "not installed"), ("1.6.11", "too old")])
def test_a_missing_or_old_engine_is_named(monkeypatch, found, problem):
    def version(name):
        return found or metadata.version("a package that nobody has")

    monkeypatch.setattr(sys.modules[OpenSpiel.__module__], "version", version)
    with pytest.raises(SetupError, match=f"{problem}.*pip install"):
        adapter()


def test_editing_a_bot_changes_the_fingerprints(bots):
    def fingerprints():
        agents.parse_agent.cache_clear()
        engine = adapter(opponent="my_bots.Column")
        return engine.fingerprint(), engine.agent_fingerprint("my_bots.Column")

    before = fingerprints()
    bots.write_text(BOTS.replace("column=0", "column=1"))
    after = fingerprints()
    assert before[0] != after[0]
    assert before[1] != after[1]
