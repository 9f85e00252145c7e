import re
import textwrap

import psutil
import pytest

from rcp_runner.config.plan import Request
from rcp_runner.testing import check_adapter
from rcp_runner.testing.checks import run_checks

PLUGIN = """
import os, random, subprocess, time
from pathlib import Path
from rcp_runner import *

KEPT = []

class Sound(Adapter):
    name = "toy"
    def games(self): return ["go", "hex"]
    def agents(self): return ["ann", "bob"]
    def play(self, match): return random.Random(match.seed).choice([0, 1])

class Toy(Sound):
{body}

@hookimpl
def register_adapters(): return [Toy]
"""

# The step that must fail, what it must say, and the fault.
FAULTS = {
    "settings-type": ("settings", "subclass of rcp_runner.Settings", "class Settings: depth = 1"),
    "start": ("settings", "ZeroDivisionError", "def __init__(self, settings): 1 / 0"),
    "no-games": ("listing", "no games", "def games(self): return []"),
    "numbers": ("listing", "names are text", "def agents(self): return [1, 2]"),
    "used-up": ("listing", "another list", "def games(self, once=iter('ab')): return once"),
    "stray-default": ("listing", "'eve'", "def default_agents(self): return ['eve']"),
    "no-pairs": ("listing", "every pair", "def can_play(self, game, agent): pass"),
    "any-name": ("unknown names", "scored", "def check_agent(self, agent): pass"),
    "key-error": ("unknown names", "raise SetupError", "def check_game(self, game): {}[game]"),
    "pid": (
        "fingerprint",
        "pid was.*second worker",
        "def fingerprint(self): return {'pid': os.getpid()}",
    ),
    "raises": ("matches", "'ann' in 'go'.*KeyError", "def play(self, match): {}[1]"),
    "crashes": ("matches", "status 9", "def play(self, match): os._exit(9)"),
    "hangs": ("matches", "within 0.2 s", "match_timeout = 0.2\ndef play(*_): time.sleep(60)"),
    "negative": ("reward range", "not -1", "def play(self, m): return 1 - 2 * m.number"),
    "nan": ("reward range", "not nan", "def play(self, match): return float('nan')"),
    "unseeded": (
        "repeatability",
        "second worker",
        "repeatable = True\ndef play(self, match): return random.random()",
    ),
    "shared-generator": (
        "leaking state",
        "reverse order",
        "repeatable = True\ndef play(self, match, rng=random.Random(0)): return rng.choice([0, 1])",
    ),
    "open-files": (
        "leaking state",
        "more open files",
        "def play(self, match): KEPT.append(open(__file__)); return match.number % 2",
    ),
    "close-raises": ("clean shutdown", "ZeroDivisionError", "def close(self): 1 / 0"),
}


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(body):
        (tmp_path / "toy.py").write_text(PLUGIN.format(body=textwrap.indent(body, "    ")))
        return "toy.py"

    return write


def steps_of(file, matches=12):
    request = Request({"framework": "toy", "plugins": [file]})
    return {step.name: step for step in run_checks(request, matches)}


@pytest.mark.parametrize(("name", "message", "body"), FAULTS.values(), ids=FAULTS)
def test_each_fault_fails_its_own_step_and_no_other(plugin, name, message, body):
    steps = steps_of(plugin(body))
    assert [step.name for step in steps.values() if step.status == "FAIL"] == [name]
    assert re.search(message, steps[name].message)


def test_processes_left_by_close_are_named_and_killed(plugin, tmp_path):
    body = """def warm_up(self):
    subprocess.run("sleep 601 & echo $! > pids", shell=True)
    print(subprocess.Popen(["sleep", "602"], start_new_session=True).pid, file=open("pids", "a"))
    """
    step = steps_of(plugin(body), matches=1)["clean shutdown"]
    assert step.status == "FAIL"
    assert "sleep 601" in step.message
    assert "sleep 602" in step.message
    for pid in map(int, (tmp_path / "pids").read_text().split()):
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_slow_adapter_plays_only_two_matches(plugin, monkeypatch):
    monkeypatch.setattr("rcp_runner.testing.checks._PLAYING_SECONDS", 0)
    assert steps_of(plugin("pass"), matches=None)["matches"].message.startswith("2 played")


def test_check_adapter_reports_every_step_when_one_fails(plugin):
    with pytest.raises(AssertionError, match=r"(?s)ok +settings.*FAIL +listing.*skip +matches"):
        check_adapter("toy", plugins=[plugin("pass")], games=["chess"])


def test_a_constant_reward_is_a_warning(plugin):
    with pytest.warns(UserWarning, match="Every reward was 0"):
        check_adapter("toy", plugins=[plugin("def play(self, match): return 0")], matches=10)
