"""The page in a real Chromium, offline."""

import shutil

import matplotlib
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from rcp_runner import run_campaign
from rcp_runner.report.contents import read_contents
from rcp_runner.report.page import render_page
from tests.report.campaigns import AWKWARD_NAMES, PAIRS, awkward, imported
from tests.support import runs

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
TOY = {"framework": "toy", "plugins": runs.TOY_FILE, "workers": 1}
GAMES = "#standings > tbody:not([hidden]) > tr:first-child"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a campaign's report. An error in the page, or a wish for another file, is a fault."""
    page, faults = browser.new_page(offline=True), []
    path = tmp_path / "report.html"
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or faults.append(r.url))

    def opened(folder):
        path.write_text(render_page(read_contents(folder)), "utf-8")
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert not faults


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_games_can_be_read_sorted_searched_and_opened(show, tmp_path):
    rows = [
        *(("Hex 11", "uct", 0.9, 1000), ("Hex 11", "minimax", 0.5, 100), ("Hex 11", "rand", 0, 7)),
        *(("Hex 9", "uct", 0.4, 5), ("Hex 9", "minimax", 0.6, 5)),
        *(("Go", "uct", 1, 200), ("Go", "minimax", 1, 100)),
    ]
    page = show(imported(tmp_path / "c", PAIRS, rows))
    assert texts(page, f"{GAMES}:has-text('Hex 11') > *") == [
        *("Hex 11", "uct", "0.900", "0.88\u20130.92", "1,000", "minimax", "0.500", "clear")
    ]
    assert texts(page, "#match-map tr:has-text('Hex 11') td") == ["1K", "100", "7"]
    assert texts(page, "#mean-map tr:has-text('Hex 9') td") == ["0.40", "0.60", ""]
    assert texts(page, "#mean-map tr:has-text('Hex 9') .best") == ["0.60"]

    for heading, order in (
        ("Game", ["Go", "Hex 9", "Hex 11"]),
        ("Mean", ["Go", "Hex 11", "Hex 9"]),
        ("Mean", ["Hex 9", "Hex 11", "Go"]),
    ):
        page.locator("#standings").get_by_role("button", name=heading).first.click()
        assert texts(page, f"{GAMES} > th") == order

    page.fill("#search", "HEX")
    assert texts(page, f"{GAMES} > th") == ["Hex 9", "Hex 11"]
    page.select_option("#verdict", "clear")
    assert texts(page, f"{GAMES} > th") == texts(page, "#mean-map tbody th") == ["Hex 11"]
    assert not page.locator("#standings tbody", has_text="Hex 9").is_visible()

    page.get_by_role("button", name="Hex 11").press("Enter")
    assert texts(page, ".agents tbody td:first-child") == ["uct", "minimax", "rand"]
    page.click(GAMES)
    assert not page.locator(".agents").count()


def test_names_are_text(show, tmp_path):
    page = show(awkward(tmp_path / "<i>c"))
    page.click(GAMES)
    for names in (
        *(f"{GAMES} > th", f"{GAMES} > :nth-child(2)", ".agents tbody td:first-child"),
        *("#mean-map tbody th", "#match-map thead .label", "#agents tbody th"),
    ):
        assert sorted(texts(page, names)) == sorted(AWKWARD_NAMES)
    page.hover("#mean-map tr:has-text('onerror') .best")
    assert page.text_content("#tip").startswith(f"{AWKWARD_NAMES[1]}\n{AWKWARD_NAMES[1]}\n")
    assert page.text_content("h1") == "<i>c"
    assert "<b>old.csv" in page.text_content("blockquote")
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 1]


@pytest.mark.parametrize("matches", [0, 3])
def test_a_campaign_that_has_barely_begun_claims_nothing(show, tmp_path, matches):
    page = show(run_campaign(tmp_path / "c", **TOY, matches=matches).folder)
    assert page.text_content(".cards dd") == str(matches)
    assert "needs two games" in page.text_content("#gain")
    assert not page.locator("#standings .clear").count()
    assert not {"NaN", "nan", "None", "null", "undefined"} & set(page.inner_text("body").split())


def test_forfeits_and_failures_are_shown(show, tmp_path):
    agents = ["p0.8", "forfeit", "refuse"]
    results = run_campaign(tmp_path / "c", **TOY, games="go", agents=agents, matches=60)
    forfeits = sum(match["agent"] == "forfeit" for match in results.matches())
    text = " ".join(show(results.folder).text_content("#failures").split())
    failures = len(runs.sql(results.folder, "SELECT * FROM failures"))
    assert f"{forfeits} forfeit" in text
    assert f"and {failures} failure" in text
    assert "the agent will not play" in text


def test_a_large_campaign_gets_an_overview_that_leads_to_its_games(show, tmp_path):
    means = np.random.default_rng(0).uniform(0, 0.9, (1232, 29)).round(3)
    means[777, 5] = 1
    rows = [(f"game {g}.", f"agent {a}.", mean, 100) for (g, a), mean in np.ndenumerate(means)]
    page = show(imported(tmp_path / "c", PAIRS, rows))
    assert page.locator(GAMES).count() == 1232
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    canvas = page.locator("#mean-map canvas")
    pixels = canvas.evaluate("c => c.getContext('2d').getImageData(0, 0, 29, 1232).data.join()")
    pixels = np.array(pixels.split(","), int).reshape(1232, 29, 4)
    top = np.round(np.multiply(matplotlib.colormaps["viridis"](1.0), 255))
    ((row, column),) = np.argwhere((pixels == top).all(axis=2))
    assert texts(page, "#mean-map .columns .label")[column] == "agent 5."
    box = canvas.bounding_box()
    canvas.click(position={"x": (column + 0.5) * box["width"] / 29, "y": row + 0.5})
    assert texts(page, "#standings [aria-expanded=true]") == ["game 777."]

    page.fill("#search", "game 777.")
    assert texts(page, "#mean-map .best") == ["1.00"]
