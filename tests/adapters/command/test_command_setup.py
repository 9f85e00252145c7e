from pathlib import Path

import pytest

from rcp_runner import Match, RcpError, SetupError
from rcp_runner.testing import check_adapter

ROOT = Path(__file__).parents[3]


def test_the_example_passes_the_kit(monkeypatch):
    monkeypatch.chdir(ROOT)
    check_adapter("command", config="examples/command/nim.yaml", matches=12)


def test_the_example_follows_the_seed_and_its_perfect_player_wins_a_won_game(make):
    script = str(ROOT / "examples/command/nim.awk")
    adapter = make(command=["awk", "-f", script, "{game}", "{agent}", "{seed}", "{number}"])
    assert {adapter.play(Match("21", "perfect", seed, 0)).reward for seed in range(20)} == {1}
    assert {adapter.play(Match("21", "random", seed, 0)).reward for seed in range(20)} == {0, 1}


@pytest.mark.parametrize("typed", ["-1..3", "-1,3", "[-1, 3]", " -1.0 .. 3 ", "-1...3", [-1, 3]])
def test_a_reward_range_can_be_typed_in_many_ways(make, typed):
    assert make("echo 0", reward_range=typed).play(Match("g", "a", 0, 0)).reward == 0.25


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reward_range": "1"}, "such as -1..1"),
        ({"reward_range": "1..1"}, "below the second"),
        ({"reward_range": "0..inf"}, "finite"),
        ({"command": ""}, "empty"),
        ({"command": "sh 'play.sh"}, "No closing quotation"),
        ({"command": ["sh", {"game": None}]}, "quote each argument"),
        ({"command": "no-such-program {game}"}, "not on the PATH"),
        ({"command": "./play.sh"}, "chmod"),
        ({"command": "sh plya.sh"}, "'plya.sh' is not found"),
        ({"command": "sh play.sh {agnet}"}, "Did you mean {agent}"),
        ({"command": "sh play.sh --game={Game}"}, "Did you mean {game}"),
        ({"command": "sh play.sh | tail -1"}, "not run by a shell"),
        ({"command": "sh play.sh {game}", "mode": "serve"}, "out of the command"),
    ],
)
def test_mistakes_are_refused_before_any_match(make, settings, message):
    with pytest.raises(SetupError, match=message):
        make(**settings)


def test_a_program_named_after_the_agent_is_checked_for_each(make):
    adapter = make(command="{agent} 1")
    adapter.check_agent("echo")
    with pytest.raises(SetupError, match="'ecko' cannot be run"):
        adapter.check_agent("ecko")


def test_a_script_without_an_interpreter_line_is_explained(make):
    Path("raw").write_text("echo 1")
    Path("raw").chmod(0o755)
    with pytest.raises(RcpError, match="#! line"):
        make(command="./raw").play(Match("g", "a", 0, 0))


def test_games_and_agents_must_be_named(make):
    with pytest.raises(SetupError, match="--game NAME"):
        make().default_games()
    with pytest.raises(SetupError, match="--agent NAME"):
        make().default_agents()


def test_the_fingerprint_follows_the_code_and_the_scale(make):
    before = make("echo 1").fingerprint()
    assert make("echo 0").fingerprint() != before
    assert make("echo 1", reward_range="0..2").fingerprint() != before
    assert make("echo 1", command="sh play.sh --fast").fingerprint() != before
    assert make("echo 1", repeatable=True, max_output_mb=1).fingerprint() == before
    assert make("echo 1", command=["sh", str(Path("play.sh").resolve())]).fingerprint() == before


def test_a_file_that_the_program_writes_is_not_in_the_fingerprint(make):
    adapter = make('echo played >> "$1"; echo 1', command="sh play.sh log.txt")
    before = adapter.fingerprint()
    adapter.play(Match("g", "a", 0, 0))
    assert adapter.fingerprint() == before


def test_a_script_named_after_an_agent_is_that_agents_fingerprint(make):
    before = make("echo 1", command="sh {agent}.sh").agent_fingerprint("play")
    assert make("echo 0", command="sh {agent}.sh").agent_fingerprint("play") != before
    assert make("echo 0", command="sh play.sh {agent}").agent_fingerprint("play") is None


def test_the_files_setting_chooses_what_may_not_change(make):
    assert make("echo 1", files="[]").fingerprint() == make("echo 0", files="[]").fingerprint()
    adapter = make(files="weights.bin")
    with pytest.raises(SetupError, match=r"weights\.bin cannot be read"):
        adapter.fingerprint()
    seen = []
    for contents in ("old", "new"):
        Path("weights.bin").write_text(contents)
        seen.append((adapter.fingerprint(), adapter.agent_fingerprint("weights.bin")))
    assert all(old != new for old, new in zip(*seen, strict=True))
