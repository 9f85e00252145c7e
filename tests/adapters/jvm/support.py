"""Real Java for the tests of the JVM layer and of its engines. Whatever is absent skips them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import pytest

from rcp_runner import Match, WorkerSpec
from rcp_runner.workers.worker import Worker


def engine(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} does not name the engine, which cannot be shipped")
    return Path(os.environ[variable]).resolve()


def quick_java():
    """An environment without Java's optimising compiler, which short tests pay for in vain."""
    return os.environ | {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}


def compile_java(folder, *sources, against=()):
    """Compile each of `sources`, the text of one Java file, into `folder`."""
    if not shutil.which("javac"):
        pytest.skip("there is no Java compiler")
    files = []
    for number, source in enumerate(sources):
        name = re.search(r"\bclass (\w+)", source)[1]
        files.append(file := folder.with_name(f"{folder.name}-src") / str(number) / f"{name}.java")
        file.parent.mkdir(parents=True)
        file.write_text(source)
    classpath = os.pathsep.join(map(str, [folder, *against]))
    command = ["javac", "-J-XX:+UseSerialGC", "-cp", classpath, "-d", folder, *files]
    subprocess.run(command, check=True, env=quick_java())
    return folder


class Player(Worker):
    """A real worker, since a JVM in the test process could never be stopped."""

    def __init__(self, framework, folder, *, warm=False, plugins=(), tournament=False, **settings):
        settings = json.loads(json.dumps({"heap_mb": 512, **settings}, default=str))
        spec = WorkerSpec(
            framework, settings, list(map(str, plugins)), str(folder), tournament=tournament
        )
        with mock.patch.dict(os.environ, quick_java()):
            super().__init__(spec, warm=warm)

    def play(self, game, agent, seed=1, number=0, *, opponent=None, seat=None, keep_record=False):
        """What was played and the match's details, in one dictionary."""
        played = vars(
            super().play(Match(game, agent, seed, number, opponent, seat), keep_record=keep_record)
        )
        return played | json.loads(played["details"] or "{}")

    def select(self, kind, *names):
        return self.call("select", kind=kind, wanted=names, known=[])

    def able(self, game, agents):
        return self.call("survey", game=game, agents=agents)

    def fingerprint(self, games=(), agents=()):
        return self.call("fingerprint", games=games, agents=agents)
