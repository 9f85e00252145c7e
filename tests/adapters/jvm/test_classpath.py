import shutil
import subprocess
import sys

import pytest

from rcp_adapters.jvm.classpath import Classpath
from rcp_adapters.jvm.game_files import MAX_FILE_BYTES, GameFiles
from rcp_runner import SetupError
from tests.adapters.jvm.support import compile_java


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    return compile_java(
        tmp_path_factory.mktemp("classpath") / "bin",
        """package my; public class Agent extends Base {
            long wide = 1L << 40; double wider = 0.123; java.util.List<lib.Held> held;
            Runnable later = () -> new Agent.Inner();
            static class Inner { Object o = new lib.Deep(); }
        }""",
        "package my; public class Base {}",
        "package my; public class Neighbour {}",
        "package lib; public class Held {}",
        "package lib; public class Deep {}",
    )


def test_a_class_leads_to_what_it_uses_and_not_to_its_neighbours(classes, tmp_path):
    jar = shutil.make_archive(tmp_path / "all", "zip", classes)
    found = Classpath([classes]).reachable("my.Agent")
    assert set(found) == {"my.Agent", "my.Agent$Inner", "my.Base", "lib.Held", "lib.Deep"}
    assert Classpath([tmp_path / jar]).reachable("my.Agent") == found
    short = Classpath([classes]).reachable("my.Agent", short_of=["my.Agent$Inner"])
    assert set(short) == {"my.Agent", "my.Base", "lib.Held"}


def test_clashing_names_must_pick_an_entry(classes, tmp_path):
    old, new = (shutil.copytree(classes, tmp_path / name / "bin") for name in ("old", "new"))
    classpath = Classpath([old, new, old])
    for vague in ("my.Agent", "my.Agent@bin", "my.Agent@newer"):
        with pytest.raises(SetupError, match=r"Write my.Agent@old or my.Agent@new\."):
            classpath.locate(vague)
    name, chosen = classpath.locate("my.Agent@new")
    assert (name, chosen.paths) == ("my.Agent", (new, old))


@pytest.mark.parametrize("name", ["my.Nobody", "../bin/my/Agent", "my/Agent", "", "x" * 5000])
def test_only_class_names_are_found(classes, name):
    assert Classpath([classes]).locate(name) == (name, None)


def test_a_bad_entry_is_named(tmp_path):
    (tmp_path / "text.jar").write_text("not a jar")
    with pytest.raises(SetupError, match=r"text.jar cannot be read: It is not a jar"):
        Classpath([tmp_path / "text.jar"])
    with pytest.raises(SetupError, match=r"gone.jar cannot be read: No such file"):
        Classpath([tmp_path / "gone.jar"])


def test_a_game_edited_during_a_run_is_refused(tmp_path):
    file, files = tmp_path / "game.txt", GameFiles()
    file.write_text("one")
    before = files.digest("game", [file])
    file.write_text("two")
    assert GameFiles().digest("game", [file]) != before
    with pytest.raises(SetupError, match="edited during the run"):
        files.digest("game", [file])
    file.write_bytes(bytes(MAX_FILE_BYTES + 1))
    with pytest.raises(SetupError, match="is over 10,000,000 bytes"):
        GameFiles().digest("game", [file])


def test_importing_the_adapters_loads_no_java():
    code = "import sys, rcp_adapters.ludii, rcp_adapters.gvgai; sys.exit('jpype' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
