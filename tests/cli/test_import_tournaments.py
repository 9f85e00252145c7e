import pytest

from rcp_runner import SetupError, read_campaign, run_campaign
from rcp_runner.store import voids
from rcp_runner.store.imports import import_table
from rcp_runner.store.reader import CampaignReader
from rcp_runner.store.renames import rename_imported
from rcp_runner.store.writer import Store
from rcp_runner.tables.options import TableOptions
from tests.report.campaigns import MATCHES, imported
from tests.support import runs

DUELS = ("game", "agent", "opponent", "seat", "wins", "draws", "losses")
ROWS = [("hex", "a", "b", 0, 5, 4, 1), ("hex", "b", "a", "", 1, 0, 1)]


def seatings(folder):
    """Wins, draws and losses, from the stored sums: only a draw's square is below it."""
    with CampaignReader(folder) as reader:
        names = {pair.id: pair for pair in reader.pairs()}
        found = {}
        for row in reader.seatings():
            draws = 4 * (row.total - row.squares)
            wins = row.total - draws / 2
            key = names[row.pair].game, names[row.pair].agent, names[row.opponent].agent, row.seat
            found[key] = wins, draws, row.matches - wins - draws
        return found


def test_draws_stay_draws_and_a_match_counts_for_both_sides(tmp_path):
    folder = imported(tmp_path / "c", DUELS, ROWS)
    assert seatings(folder) == {("hex", "a", "b", 0): (5, 4, 1), ("hex", "b", "a", -1): (1, 0, 1)}
    pairs = {p["agent"]: (p["mean"], p["matches"]) for p in read_campaign(folder).pairs()}
    assert pairs == {"a": (pytest.approx(8 / 12), 12), "b": (pytest.approx(4 / 12), 12)}


def test_the_same_matches_told_from_the_other_side_are_a_repeat(tmp_path):
    folder = imported(tmp_path / "c", DUELS, ROWS)
    with pytest.raises(SetupError, match="already imported"):
        imported(folder, DUELS, [("hex", "b", "a", "", 2, 4, 6)])


@pytest.mark.parametrize("order", [1, -1])
def test_the_two_kinds_of_result_never_share_a_campaign(tmp_path, order):
    first, second = [(DUELS, ROWS), (MATCHES, [("hex", "a", 1)])][::order]
    folder = imported(tmp_path / "c", *first)
    with pytest.raises(SetupError, match="never share a campaign"):
        imported(folder, *second, again=True)
    voids.void(folder, voids.Selection(game=("hex",)))
    with pytest.raises(SetupError, match="never share a campaign"):
        imported(folder, *second)


def test_an_imported_tournament_continues_live(tmp_path):
    folder = imported(tmp_path / "c", DUELS, [("go", "p0.2", "p0.8", 0, 1, 2, 7)])
    keys = {"framework": "toy", "plugins": runs.TOY_FILE, "workers": 1, "tournament": True}
    assert [pair["matches"] for pair in run_campaign(folder, **keys, matches=14).pairs()] == [
        14,
        14,
    ]


def test_a_rename_joins_pairings_and_can_still_be_voided(tmp_path):
    folder = imported(tmp_path / "c", DUELS, ROWS)
    imported(folder, DUELS, [("Hex", "A", "b", 0, 1, 1, 0), ("Hex", "c", "A", 1, 0, 0, 3)], "2.csv")
    with Store(folder) as store:
        rename_imported(store, {"Hex": "hex"}, {"A": "a"})
        assert {(p.game, p.agent, p.matches) for p in store.pairs()} == {
            ("hex", "a", 17),
            ("hex", "b", 14),
            ("hex", "c", 3),
        }
    assert seatings(folder) == {
        ("hex", "a", "b", 0): (6, 5, 1),
        ("hex", "b", "a", -1): (1, 0, 1),
        ("hex", "c", "a", 1): (0, 0, 3),
    }
    voids.void(folder, voids.Selection(imported=("2.csv",)))
    assert seatings(folder) == seatings(imported(tmp_path / "first", DUELS, ROWS))


def test_spellings_that_played_each_other_are_not_joined(tmp_path):
    folder = imported(tmp_path / "c", DUELS, ROWS)
    before = seatings(folder)
    with Store(folder) as store, pytest.raises(SetupError, match="played each other"):
        rename_imported(store, {}, {"b": "a"})
    assert seatings(folder) == before


def test_ludii_raw_results_as_published(published_tables, tmp_path):
    import_table(tmp_path / "c", published_tables / "ludii-raw-results.csv", TableOptions(game="g"))
    plain, grave = "MCTS-UCB1-0.1-Random4", "MCTS-UCB1GRAVE-0.1-NST"
    assert seatings(tmp_path / "c") == {
        ("g", plain, grave, 0): (1, 0, 9),
        ("g", grave, plain, 0): (10, 0, 0),
    }
