import csv
import os
import shutil
import signal
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from rcp_runner import Job, RcpError, SetupError
from tests.adapters.jvm import tiny_engine
from tests.adapters.jvm.support import Player, compile_java


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    return compile_java(tmp_path_factory.mktemp("tiny") / "c++ classés", tiny_engine.SOURCE)


@pytest.fixture
def tiny(classes, tmp_path):
    return lambda: Player("tiny", tmp_path, plugins=[tiny_engine.__file__], classpath=[classes])


@pytest.fixture
def campaign(rcp, classes):
    def run(*arguments, **options):
        return rcp(
            *("--framework", "tiny", "--plugin", tiny_engine.__file__, "--workers", 1),
            *("--set", f"classpath={classes}", "--set", "heap_mb=64", *arguments),
            **options,
        )

    return run


def test_noise_and_stray_threads_disturb_no_campaign(campaign, rcp):
    done = campaign("--game", "noisy", "--game", "linger", "--matches", 6)
    assert "café" not in done.stdout + done.stderr
    rows = list(csv.DictReader(rcp("export", "tiny").stdout.splitlines()))
    assert [float(row["reward"]) for row in rows] == [1] * 6
    assert {row["game"] for row in rows} == {"noisy", "linger"}


def test_a_hang_an_exit_and_a_full_heap_are_failures_and_never_scores(campaign, tmp_path):
    games = [f"--game={game}" for game in ("fine", "hang", "exit", "hoard")]
    campaign(*games, "--agent", "a", "--match-timeout", "3s", "--matches", 4)
    (file,) = (tmp_path / "tiny").glob("*.sqlite")
    with closing(sqlite3.connect(file)) as database:
        scored = database.execute("SELECT game, matches FROM pairs WHERE matches").fetchall()
        failures = database.execute("SELECT game, kind, message FROM failures").fetchall()
    assert scored == [("fine", 4)]
    assert {row[:2] for row in failures} == {
        ("hang", "timeout"),
        ("exit", "crash"),
        ("hoard", "crash"),
    }
    messages = {game: message for game, _, message in failures}
    assert "last words" in messages["exit"]
    assert "OutOfMemoryError" in messages["hoard"]


def test_exceptions_arrive_as_text_whether_thrown_or_printed(tiny):
    with tiny() as worker:
        with pytest.raises(RcpError, match=r"IllegalStateException: torn\n  at Tiny.play"):
            worker.play("throw", "a")
        for _ in range(2):
            with pytest.raises(RcpError, match=r"NullPointerException: lost\n  at Tiny.lambda"):
                worker.play("swallow", "a")
            assert worker.play("noisy", "a")["reward"] == 1


def test_a_match_outlives_the_signals_of_a_batch_system(tiny, tmp_path):
    with tiny() as worker:
        worker.submit(Job(1, "play", {"game": "wait", "agent": "a", "seed": 1, "number": 0}))
        while not (tmp_path / "waiting").exists():
            assert worker.poll() is None
            time.sleep(0.01)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            os.kill(worker.group.process.pid, number)
            time.sleep(0.2)
        (tmp_path / "go").touch()
        outcome = worker.wait()
        assert (outcome.status, outcome.value["reward"]) == ("done", 1)
        assert worker.play("fine", "a")["reward"] == 1
    assert sorted(file.name for file in tmp_path.iterdir()) == ["go", "waiting"]


def test_a_thread_that_never_ends_does_not_keep_the_worker(tiny):
    with tiny() as worker:
        worker.play("linger", "a")
        assert worker.about["versions"]["java"][0].isdigit()
    assert not psutil.pid_exists(worker.group.process.pid)


def test_java_is_found_through_the_path_alone(tiny, tmp_path, monkeypatch):
    home = os.path.realpath(shutil.which("java")).removesuffix("/bin/java")
    (tmp_path / "java").symlink_to(f"{home}/bin/java")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    hide_installed_java(tmp_path, monkeypatch)
    with tiny() as worker:
        assert worker.play("fine", "a")["reward"] == 1


def test_no_java_is_a_mistake_with_a_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    hide_installed_java(tmp_path, monkeypatch)
    worker = Player("tiny", tmp_path, plugins=[tiny_engine.__file__])
    with pytest.raises(SetupError, match=r"Java was not found. Install Java 11"), worker:
        pass


def hide_installed_java(folder, monkeypatch):
    """Leave JPype with JAVA_HOME as its only way to find a JVM."""
    (folder / "sitecustomize.py").write_text(
        "import os, jpype\n"
        "find = jpype.getDefaultJVMPath\n"
        "def from_java_home():\n"
        "    if 'JAVA_HOME' not in os.environ:\n"
        "        raise jpype.JVMNotFoundException('none')\n"
        "    return find()\n"
        "jpype.getDefaultJVMPath = from_java_home\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(folder))
