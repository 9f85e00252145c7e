"""A failure is never a score."""

import json
from collections import Counter

from tests.support.runs import TOY, Background, count, matches, names, sql, wait_until


def test_broken_agents_are_set_aside_and_never_scored(rcp, tmp_path):
    causes = {
        "raise": "KeyError: 'no such move'",
        "nan": "not nan",
        "big": "not 1.5",
        "text": "not '1'",
        "none": "not None",
    }
    agents = names("--agent", "p0.5", "forfeit", *causes)
    done = rcp(*TOY, "--game", "go", *agents, "--matches", 100, "--workers", 1)
    played = matches(tmp_path / "toy")
    assert len(played) == 100 and {m["agent"] for m in played} == {"p0.5", "forfeit"}
    forfeit = next(m for m in played if m["agent"] == "forfeit")
    assert (forfeit["reward"], forfeit["forfeit"], forfeit["cost"]) == (0, 1, 2.5)
    assert json.loads(forfeit["details"]) == {"why": "overtime"}

    status = json.loads(rcp("status", "toy", "--json").stdout)
    assert {pair["agent"] for pair in status["set_aside"]} == set(causes)
    for row in status["failures_by_pair"]:
        assert causes[row["agent"]] in row["message"]
    assert "--retry" in done.stdout and "Traceback" not in done.stderr


def test_a_failed_match_is_played_again_with_its_seed(rcp, tmp_path):
    agents = names("--agent", "once-crash", "once-exit", "once-refuse")
    rcp(*TOY, "--game", "go", *agents, "--matches", 5, "--workers", 2)
    played = {(m["agent"], m["number"]) for m in matches(tmp_path / "toy")}
    failed = sql(tmp_path / "toy", "SELECT * FROM failures")
    assert len(played) == 5 and played <= {(f["agent"], f["number"]) for f in failed}
    crash = next(f for f in failed if f["agent"] == "once-crash")
    assert "Segmentation fault" in crash["message"] and "last words" in crash["message"]


def test_a_seed_that_always_fails_is_skipped_not_the_pair(rcp, tmp_path):
    done = rcp(*TOY, "--game", "go", "--agent", "unlucky", "--matches", 30, "--workers", 3)
    assert count(tmp_path / "toy") == 30 and "Skipped after failing" in done.stdout
    attempts = Counter(f["number"] for f in sql(tmp_path / "toy", "SELECT * FROM failures"))
    assert max(attempts.values()) == 3


def test_retry_brings_a_pair_back_at_the_seeds_it_missed(rcp, tmp_path):
    go = (*TOY, "--game", "go")
    rcp(*go, *names("--agent", "p1", "refuse"), "--matches", 40)
    failures = len(sql(tmp_path / "toy", "SELECT * FROM failures"))
    rcp("--campaign", "toy", "--matches", 50)
    assert len(sql(tmp_path / "toy", "SELECT * FROM failures")) == failures
    assert "add --retry" in rcp(*go, "--agent", "refuse", "--matches", 60, code=2).stderr

    rcp(*go, *names("--agent", "p1", "refuse"), "--matches", 80, "--retry", "--workers", 1)
    assert sql(tmp_path / "toy", "SELECT number FROM failures")[failures]["number"] == 0


def test_when_everything_fails_the_run_stops_early_and_blames_no_pair(rcp, tmp_path):
    games = names("--game", *(f"g{number}" for number in range(300)))
    folder = tmp_path / "toy"
    command = (*TOY, *games, "--set", "outage=down", "--set", "seconds=0.005", "--workers", 2)
    with Background(tmp_path, *command) as run:
        wait_until(lambda: count(folder) > 20)
        (tmp_path / "down").touch()
        assert run.wait() == 1
    assert "Every match is failing" in run.stderr and "licence server is down" in run.stderr
    assert "rcp-run --campaign toy" in run.stderr
    assert len(sql(folder, "SELECT * FROM failures")) < 60
    assert sql(folder, "SELECT * FROM pairs WHERE set_aside OR streak") == []

    rcp(*command, "--campaign", "fresh", code=1)
    assert len(sql(tmp_path / "fresh", "SELECT * FROM failures")) < 60


def test_a_small_campaign_that_only_failed_resumes_from_its_first_seeds(rcp, tmp_path):
    (tmp_path / "down").touch()
    command = (*TOY, "--game", "go", "--set", "outage=down", "--matches", 40)
    rcp(*command, code=1)
    (tmp_path / "down").unlink()
    rcp(*command)
    for agent in ("p0.2", "p0.8"):
        numbers = sorted(m["number"] for m in matches(tmp_path / "toy") if m["agent"] == agent)
        assert numbers[:3] == [0, 1, 2]


def test_a_broken_newcomer_in_many_games_is_no_outage(rcp, tmp_path):
    games = names("--game", *(f"g{number}" for number in range(80)))
    rcp(*TOY, *games, "--matches", 200)
    rcp("--campaign", "toy", "--agent", "refuse", "--matches", 260)
    assert count(tmp_path / "toy") == 260
