import zipfile
from pathlib import Path

import pytest

from rcp_adapters.ludii.jar import find_jar
from rcp_runner import SetupError

LUDII = ["other/GameLoader", "search/minimax/AlphaBetaSearch", "search/mcts/MCTS"]


@pytest.fixture(autouse=True)
def nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LUDII_JAR", raising=False)


def jar(name, classes=LUDII):
    with zipfile.ZipFile(name, "w") as archive:
        for each in classes:
            archive.writestr(f"{each}.class", "code")
    return Path(name)


def test_the_setting_beats_the_variable_which_beats_the_folder(monkeypatch):
    jar("Ludii-src.jar", [])
    assert jar("Ludii-1.3.14.jar") == find_jar(None)
    monkeypatch.setenv("LUDII_JAR", str(jar("variable.jar")))
    assert find_jar(None) == Path("variable.jar")
    assert find_jar(jar("setting.jar")) == Path("setting.jar")


def test_two_jars_in_the_folder_are_not_guessed_between():
    jar("Ludii-1.3.12.jar"), jar("Ludii-1.3.14.jar")
    with pytest.raises(SetupError, match=r"Ludii-1.3.12.jar, Ludii-1.3.14.jar.*--set jar="):
        find_jar(None)


def test_a_wrong_file_is_named():
    Path("Ludii.jar").write_text("<html>404</html>")
    with pytest.raises(SetupError, match=r"Ludii.jar is not a Ludii 1.3 jar"):
        find_jar(None)
    with pytest.raises(SetupError, match=r"other.jar, which the jar setting names, is not a Ludii"):
        find_jar(jar("other.jar", ["other/Thing"]))
    with pytest.raises(SetupError, match=r"There is no file gone.jar"):
        find_jar(Path("gone.jar"))


def test_no_jar_stops_the_command_with_the_remedy(rcp):
    message = rcp("--framework", "ludii", code=2).stderr
    assert "ludii.games/download" in message
    assert "Traceback" not in message
