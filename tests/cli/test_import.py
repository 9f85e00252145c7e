import logging
import shlex
import sqlite3

import pytest

from rcp_runner import RcpError, SetupError, read_campaign, run_campaign
from rcp_runner.store import imports, voids
from rcp_runner.store.writer import Store
from rcp_runner.tables.options import TableOptions
from tests.report.campaigns import MATCHES, PAIRS, imported
from tests.support import runs

ROWS = [("Hex", "uct", 1), ("Hex", "uct", 0.5), ("Hex", "random", 0), ("Go", "uct", 0.25)]
SEEDED = (*MATCHES, "seed")


@pytest.fixture
def folder(tmp_path):
    return imported(tmp_path / "c", MATCHES, ROWS)


@pytest.fixture
def warnings(caplog):
    caplog.set_level(logging.WARNING, "rcp_runner")
    return caplog


def sums(folder):
    pairs = read_campaign(folder).pairs()
    return {(pair["game"], pair["agent"]): (pair["mean"], pair["matches"]) for pair in pairs}


def dump(folder):
    tables = ("matches", "pairs", "sources")
    return [runs.sql(folder, f"SELECT * FROM {table}") for table in tables]


def test_matches_and_means_add_up_and_the_printed_command_undoes_them(rcp, folder, tmp_path):
    before = sums(folder)
    assert before["Hex", "uct"] == (0.75, 2)
    (tmp_path / "results.csv").write_text("game;agent;win rate;plays\nHex;uct;25;8\n")
    said = rcp("import", "c", "results.csv", "--percent", "--count-column", "plays").stdout
    assert said.startswith("Imported 8 matches of 1 game and 1 agent.")
    assert "  1 game from 'game': Hex\n  1 agent from 'agent': uct\n" in said
    assert sums(folder) == before | {("Hex", "uct"): (0.35, 10)}
    # The earlier file had the same name, and must stay.
    rcp(*shlex.split(said.partition("Undo with: rcp-run")[2]))
    assert sums(folder) == before


def test_a_bad_row_is_named_and_leaves_no_folder(rcp, tmp_path):
    (tmp_path / "bad.csv").write_text("game,agent,reward\n" + "hex,uct,1\n" * 20 + "hex,uct,7\n")
    assert "bad.csv, line 22" in rcp("import", "new/c", "bad.csv", code=2).stderr
    assert not (tmp_path / "new").exists()


def test_a_bad_row_changes_nothing(folder):
    before = dump(folder)
    with pytest.raises(SetupError, match="line 12002"):
        imported(folder, MATCHES, [("Chess", "uct", 1)] * 12_000 + [("Chess", "uct", "won")])
    assert dump(folder) == before


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), sqlite3.OperationalError("disk I/O error")])
def test_a_fault_while_writing_changes_nothing(folder, tmp_path, monkeypatch, fault):
    def failing(spool, batches=imports._Spool._batches):
        yield next(batches(spool))[:1]
        raise fault

    before = dump(folder)
    monkeypatch.setattr(imports._Spool, "_batches", failing)
    for target in (folder, tmp_path / "new"):
        with pytest.raises((KeyboardInterrupt, RcpError)):
            imported(target, MATCHES, [("Chess", "uct", 1)] * 2)
    assert dump(folder) == before
    assert not (tmp_path / "new").exists()


def test_every_row_of_a_long_file_arrives_in_order(tmp_path):
    rows = [(f"g{seed % 7}", "uct", seed % 2, seed) for seed in range(10_050)]
    stored = runs.matches(imported(tmp_path / "c", SEEDED, rows))
    assert [tuple(match[key] for key in SEEDED) for match in stored] == rows


def test_a_pipe_can_be_imported(rcp, tmp_path):
    rcp("import", "c", "/dev/stdin", "--assume-matches", 3, input="game,uct\nhex,1\n")
    assert sums(tmp_path / "c") == {("hex", "uct"): (1, 3)}


def test_means_need_a_count(tmp_path):
    matrix = (("game", "uct", "random"), [("hex", 0.75, "")])
    with pytest.raises(SetupError, match=r"line 2: .*--assume-matches"):
        imported(tmp_path / "c", *matrix)
    assert sums(imported(tmp_path / "c", *matrix, assumed_matches=4)) == {("hex", "uct"): (0.75, 4)}


def test_the_same_results_are_refused_however_they_were_saved(folder, tmp_path):
    resaved = tmp_path / "copy.csv"
    lines = [f"{a};{g};{reward:.2f}".replace(".", ",") for g, a, reward in reversed(ROWS)]
    resaved.write_text("\ufeffAgent;Game;Reward\r\n" + "\r\n".join(lines), "utf-8")
    with pytest.raises(SetupError, match=r"already imported, as results\.csv.*--again"):
        imports.import_table(folder, resaved, TableOptions())
    assert len(runs.matches(folder)) == 4
    imports.import_table(folder, resaved, TableOptions(), again=True)
    assert len(runs.matches(folder)) == 8


def test_voided_results_can_be_imported_again(folder):
    before = sums(folder)
    voids.void(folder, voids.Selection(imported=("results.csv",)))
    assert sums(imported(folder, MATCHES, ROWS)) == before


def test_a_file_that_has_grown_is_noticed(folder, warnings):
    imported(folder, MATCHES, [*ROWS, ("Go", "uct", 1)])
    assert "begins with the results already imported as results.csv" in warnings.text


def test_seeds_tell_repeated_matches_from_like_results(tmp_path, warnings):
    folder = imported(tmp_path / "c", SEEDED, [("hex", "uct", 1, 1), ("hex", "uct", 1, 2)])
    imported(folder, SEEDED, [("hex", "uct", 1, 3), ("hex", "uct", 1, 4)])
    assert not warnings.text
    with pytest.raises(SetupError, match="already in the campaign"):
        imported(folder, SEEDED, [("hex", "uct", 1, seed) for seed in (1, 2, 3)])
    imported(folder, SEEDED, [("hex", "uct", 1, seed) for seed in (4, 5, 6)])
    assert "reward of 1 of these matches" in warnings.text
    assert len(runs.matches(folder)) == 7


def test_new_names_are_warned_of_with_the_nearest(folder, warnings):
    imported(folder, MATCHES, [("hex", "uct", 1), ("Go", "randm", 1)])
    game, agent = warnings.messages
    assert "'hex'. Did you mean 'Hex'?" in game
    assert "'randm'. Did you mean 'random'?" in agent


@pytest.mark.parametrize("slip", ["hex", "Hex.", "He x"])
def test_two_spellings_of_one_name_are_warned_of(tmp_path, warnings, slip):
    imported(tmp_path / "c", MATCHES, [("Hex", "uct", 1), (slip, "-uct", 1)])
    (message,) = warnings.messages
    assert f"'Hex' and '{slip}' count as different names" in message


def test_a_running_campaign_is_left_alone(folder):
    with Store(folder), pytest.raises(SetupError, match="already running"):
        imported(folder, PAIRS, [("Hex", "uct", 0.5, 10)])
    assert len(runs.matches(folder)) == 4


def test_a_small_import_changes_the_recommendation_at_once(tmp_path):
    keys = {"framework": "toy", "plugins": runs.TOY_FILE, "games": "go", "workers": 1}
    folder = imported(tmp_path / "c", PAIRS, [("go", "p0.2", 0.5, 999), ("go", "p0.8", 0.49, 999)])
    before = run_campaign(folder, **keys, matches=1999).best()[0]
    after = read_campaign(imported(folder, PAIRS, [("go", "p0.8", 1, 90)])).best()[0]
    assert (before["agent"], after["agent"]) == ("p0.2", "p0.8")
    assert after["estimated_regret"] != before["estimated_regret"]


def test_names_that_differ_by_case_and_punctuation_continue_live_when_asked(tmp_path, warnings):
    keys = {"framework": "toy", "plugins": runs.TOY_FILE, "workers": 1}
    rows = [("G_1", "P0_8", 1, 10), ("g1", "p0.8", 0, 10), ("G.O.", "p0.2", 0.5, 10)]
    folder = imported(tmp_path / "c", PAIRS, [*rows, ("g1", "other", 0, 10)])
    run_campaign(folder, **keys, matches=42)
    assert "--adopt-names: G.O. is go, G_1 is g1." in warnings.text
    assert sums(folder)["G_1", "P0_8"] == (1, 10)
    before = sum(count for pair, (_, count) in sums(folder).items() if pair[1].lower()[-1] == "8")

    run_campaign(folder, adopt_names=True, matches=42)
    assert sums(folder)["g1", "p0.8"][1] == before
    run_campaign(folder, allocator="uniform", matches=70)
    after = sums(folder)
    assert {game for game, _ in after} == {"g1", "go"}
    assert after["go", "p0.8"][1] > 0
    assert after["g1", "other"] == (0, 10)


def test_a_run_that_knows_no_imported_game_offers_the_spellings_before_any_default(tmp_path):
    folder = imported(tmp_path / "c", PAIRS, [("GO", "p0.2", 0.5, 10)])
    with pytest.raises(SetupError, match="--adopt-names: GO is go"):
        run_campaign(folder, framework="toy", plugins=runs.TOY_FILE, workers=1, matches=12)


def test_an_exported_campaign_continues_with_fresh_seeds(rcp, tmp_path):
    keys = {"framework": "toy", "plugins": runs.TOY_FILE, "games": "go", "workers": 1}
    run_campaign(tmp_path / "first", **keys, matches=20)
    rcp("export", "first", "--output", "first.csv")
    rcp("import", "second", "first.csv")
    with pytest.raises(SetupError, match="--framework"):
        run_campaign(tmp_path / "second", matches=50)
    rcp("--campaign", "second", *runs.TOY, "--matches", 50, "--workers", 1)
    matches = runs.matches(tmp_path / "second")
    assert {match["game"] for match in matches} == {"go"}
    assert len({(match["agent"], match["seed"]) for match in matches}) == len(matches) == 50
