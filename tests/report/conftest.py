"""The page in a real Chromium, offline."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.pages import write_report

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page(offline=True)
    page.set_default_timeout(120_000)
    return page


@pytest.fixture
def show(tab):
    """Opens a report, or a campaign's. An error in it, or a wish for another file, is a fault."""
    faults, allowed = [], ["data:"]
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda r: r.url.startswith(tuple(allowed)) or faults.append(r.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened(path, width=1400, theme="light", **question):
        path = write_report(path, **question) if path.is_dir() else path
        allowed.append(path.as_uri())
        tab.goto("about:blank")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=theme)
        tab.goto(path.as_uri())
        return tab

    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
