import json
import shlex
from pathlib import Path

import pytest

from rcp_runner import Match, RcpError, Result, SetupError

NIM = str(Path(__file__).parents[3] / "examples/command/nim.awk")
DUEL = Match("g", "a", seed=7, number=3, opponent="bot:depth=2,w=0.5", seat=1)
BOTH_SIDES = "sh play.sh {agent} {opponent} {seat}"


def answering(**answer):
    return f"echo {shlex.quote(json.dumps(answer))}"


def serving(**answer):
    return f'while read -r request; do echo "$request" > seen; {answering(**answer)}; done'


def in_tournament(adapter):
    adapter.start_tournament()
    return adapter


def test_the_opponent_and_the_seat_are_filled_in_only_in_a_tournament(make):
    script = 'printf "%s\\n" "$@" > seen; echo 1'
    in_tournament(make(script, command=BOTH_SIDES)).play(DUEL)
    assert Path("seen").read_text().split() == ["a", "bot:depth=2,w=0.5", "1"]
    make(script, command=BOTH_SIDES).play(Match("g", "a", 7, 3))
    assert Path("seen").read_text().split() == ["a", "{opponent}", "{seat}"]
    with pytest.raises(RcpError, match=r"Only --tournament fills in {opponent}"):
        make("exit 1", command=BOTH_SIDES).play(Match("g", "a", 7, 3))


def test_a_command_without_a_seat_gets_the_first_player_as_its_agent(make):
    script = f'echo "$@" > seen; {answering(reward=0, forfeit=True)}'
    adapter = in_tournament(make(script, command="sh play.sh {agent} {opponent}"))
    assert adapter.play(Match("g", "a", 7, 3, "b", seat=0)) == Result(0, forfeit=True)
    assert Path("seen").read_text() == "a b\n"
    assert adapter.play(Match("g", "a", 7, 3, "b", seat=1)) == Result(1, opponent_forfeit=True)
    assert Path("seen").read_text() == "b a\n"


def test_requests_hold_the_opponent_and_the_seat_only_in_a_tournament(make):
    plain = {"game": "g", "agent": "a", "seed": 7, "number": 3}
    make(serving(reward=1), mode="serve", reads_opponent=True).play(Match(**plain))
    assert json.loads(Path("seen").read_text()) == plain
    in_tournament(make(serving(reward=1), mode="serve", reads_opponent=True)).play(DUEL)
    assert json.loads(Path("seen").read_text()) == plain | {"opponent": DUEL.opponent, "seat": 1}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sh play.sh {agent} {number}", "must tell the program who plays"),
        ("sh play.sh {opponent} {seat}", "must tell the program who plays"),
        ("sh play.sh {agent} {oponent} {seat}", "Did you mean {opponent}"),
    ],
)
def test_a_command_that_would_not_know_both_sides_is_refused(make, command, message):
    with pytest.raises(SetupError, match=message):
        make(command=command, reads_opponent=True).start_tournament()


def test_a_kept_program_must_be_declared_to_read_the_opponent(make):
    with pytest.raises(SetupError, match="reads_opponent=true"):
        make(serving(reward=1), mode="serve").start_tournament()


def test_an_answer_for_another_opponent_is_a_failure(make):
    adapter = make(serving(reward=1, opponent="random"), mode="serve", reads_opponent=True)
    with pytest.raises(RcpError, match="for another match"):
        in_tournament(adapter).play(DUEL)


def test_the_opponent_may_forfeit(make):
    def play(reward):
        script = answering(reward=reward, opponent_forfeit=True)
        return in_tournament(make(script, command=BOTH_SIDES, reward_range="-1..1")).play(DUEL)

    assert play(1) == Result(1, opponent_forfeit=True)
    with pytest.raises(RcpError, match="must give the best reward"):
        play(0)


def test_an_opponents_script_is_checked_and_watched(make):
    def digest(script):
        adapter = make(script, command="sh {opponent}.sh {agent} {seat}")
        return in_tournament(adapter).agent_fingerprint("play")

    assert digest("echo 1") != digest("echo 0")
    with pytest.raises(SetupError, match=r"'plya\.sh' is not found"):
        in_tournament(make(command="sh {opponent}.sh {agent} {seat}")).check_agent("plya")


@pytest.mark.parametrize(("pile", "winning_seat"), [("21", 0), ("20", 1)])
def test_between_perfect_nim_players_the_pile_and_the_seat_decide(make, pile, winning_seat):
    words = ["awk", "-f", NIM, "{game}", "{agent}", "{seed}", "{seat}", "{opponent}"]
    adapter = in_tournament(make(command=words))
    for seed in range(4):
        for seat in (0, 1):
            match = Match(pile, "perfect", seed, number=0, opponent="perfect", seat=seat)
            assert adapter.play(match).reward == (seat == winning_seat)


def test_a_sweep_reaches_the_program_as_plain_names_in_both_seats(rcp, tmp_path):
    (tmp_path / "play.sh").write_text('echo "$1 $2" >> seen; echo 1')
    flags = ["--sweep", "bot:depth=1|2,w=0.5", "--game", "g", "--matches", 2, "--workers", 1]
    rcp(
        "--framework",
        "command",
        "--set",
        "command=sh play.sh {agent} {opponent}",
        "--tournament",
        *flags,
    )
    one, two = "bot:depth=1,w=0.5", "bot:depth=2,w=0.5"
    assert set((tmp_path / "seen").read_text().splitlines()) == {f"{one} {two}", f"{two} {one}"}
