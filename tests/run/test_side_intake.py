"""What a campaign takes from --features and --learn-from, and keeps."""

import json
import logging
import shutil

import pytest

from rcp_runner import SetupError, run_campaign
from rcp_runner.store.reader import CampaignReader
from rcp_runner.store.side import read_side, side_digest
from tests.support.runs import TOY_FILE

SPY = """
import json, pathlib, rcp_runner
class Spy(rcp_runner.Allocator):
    name = "spy"
    def choose(self):
        pathlib.Path("seen.json").write_text(json.dumps(vars(self.side)))
        return 0
@rcp_runner.hookimpl
def register_allocators(): return [Spy]
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "rcp_runner")
    (tmp_path / "traits.csv").write_text("game,size,colour\nG_One,7,red\nG_Two,8,\nOther,9,blue\n")
    (tmp_path / "old.csv").write_text("game,agent,mean\nG_One,P0.2,0.25\nG_Two,P0.8,0.75\n")


def run(folder="c", matches=0, plugins=(), **keys):
    plugins = [TOY_FILE, *plugins]
    return run_campaign(
        folder, framework="toy", plugins=plugins, workers=1, matches=matches, **keys
    )


def stored(tmp_path):
    with CampaignReader(tmp_path / "c") as reader:
        return read_side(reader, reader.pairs()), side_digest(reader)


def test_the_allocator_sees_it_all_under_its_own_names_and_none_is_a_match(tmp_path, caplog):
    (tmp_path / "spy.py").write_text(SPY)
    run("scout", 2, games="g one", agents="p1")
    side = {"features": "traits.csv", "learn_from": ["old.csv", tmp_path / "scout"]}
    results = run(matches=2, games=["g one", "g5"], plugins=["spy.py"], allocator="spy", **side)
    assert len(results.matches()) == 2 and sum(p["matches"] for p in results.pairs()) == 2
    assert "Features from traits.csv: 1 of 2 games matched" in caplog.text
    assert "Learning from old.csv: 1 of 2 games and 2 of 2 agents matched" in caplog.text

    seen = json.loads((tmp_path / "seen.json").read_text())
    from_adapter = {"initial": "g", "size": 5, "even": False, "players": 2}
    assert seen["features"]["g5"] == from_adapter
    assert seen["features"]["g one"] == from_adapter | {"size": 7, "colour": "red"}
    assert seen["features"]["Other"] == {"size": 9, "colour": "blue"}
    assert [table["g one"] for table in seen["earlier"]] == [{"p0.2": 0.25}, {"p1": 1}]
    side, _ = stored(tmp_path)
    assert vars(side.information) == seen and side.sources == ["old.csv", "scout"]


def test_a_campaign_resumes_and_widens_when_its_files_have_gone(tmp_path):
    keys = {"games": "g one", "features": "traits.csv", "learn_from": "old.csv"}
    run(**keys)
    before = stored(tmp_path)
    (tmp_path / "traits.csv").unlink()
    shutil.move("old.csv", "moved.csv")
    run(**keys)
    assert stored(tmp_path) == before

    run_campaign("c", games="g two", learn_from="moved.csv")
    (information, sources), digest = stored(tmp_path)
    assert information.features["g two"] == {"size": 8}
    assert information.earlier[0]["g two"] == {"p0.8": 0.75}
    assert sources == ["moved.csv"] and digest != before[1]

    with pytest.raises(SetupError, match="is this campaign"):
        run_campaign("c", learn_from="./c/campaign.sqlite")
    with pytest.raises(SetupError, match=r"missing\.csv"):
        run_campaign("c", learn_from="missing.csv")
    run(games="g one")
    assert stored(tmp_path)[0].sources == []
