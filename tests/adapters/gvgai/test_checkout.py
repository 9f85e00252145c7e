import shutil

import pytest

from rcp_adapters.gvgai.checkout import Checkout
from rcp_runner import SetupError


def write(file, text="x"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("GVGAI_HOME", raising=False)
    write(tmp_path / "examples/all_games_sp.csv", "0,examples/grid/one.txt\r\n\r\n")
    for name in ("one", "one_lvl0", "one_lvl1", "unlisted", "unlisted_lvl0"):
        write(tmp_path / f"examples/grid/{name}.txt")
    return tmp_path


@pytest.mark.parametrize(
    "place", ["out", "out/production/gvgai", "bin", "target/classes", "src", ""]
)
def test_classes_are_found_where_tools_put_them(home, place):
    write(home / place / "tracks/ArcadeMachine.class")
    checkout = Checkout(home)
    assert checkout.classes.paths == (home / place,)
    assert list(checkout.games) == ["one"]


def test_classes_are_found_in_a_jar(home):
    write(home / "made/tracks/ArcadeMachine.class")
    shutil.move(shutil.make_archive(home / "gvgai", "zip", home / "made"), home / "gvgai.jar")
    assert Checkout(home).classes.paths == (home / "gvgai.jar",)


def test_each_way_to_lack_the_engine_has_its_remedy(home, rcp):
    with pytest.raises(SetupError, match="is not compiled"):
        Checkout(home)
    with pytest.raises(SetupError, match="is not a GVGAI checkout"):
        Checkout(home / "examples")
    assert "--set home=FOLDER" in rcp("--framework", "gvgai", code=2).stderr


def test_an_unlisted_game_can_be_named(home):
    write(home / "bin/tracks/ArcadeMachine.class")
    assert Checkout(home).source("unlisted", [0]).rules == home / "examples/grid/unlisted.txt"


def test_only_an_own_game_may_lack_some_levels(home):
    write(home / "bin/tracks/ArcadeMachine.class")
    checkout, own = Checkout(home), str(home / "examples/grid/one.txt")
    assert list(checkout.source(own, range(5)).levels) == [0, 1]
    with pytest.raises(SetupError, match=r"no level file .*one_lvl2.txt"):
        checkout.source("one", range(5))
    with pytest.raises(SetupError, match=r"no level file .*one_lvl3.txt"):
        checkout.source(own, [3])
    with pytest.raises(SetupError, match="Did you mean 'one'"):
        checkout.source("One", [0])
