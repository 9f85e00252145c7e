from pathlib import Path

import pytest

from rcp_adapters.command import Command
from rcp_runner.support.settings import parse_settings


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Builds an adapter in a scratch folder, in which `script` is saved as play.sh."""
    monkeypatch.chdir(tmp_path)
    adapters = []

    def build(script="", **settings):
        Path("play.sh").write_text(script)
        settings = {"command": "sh play.sh"} | settings
        adapters.append(Command(parse_settings(Command.Settings, settings, "test")))
        return adapters[-1]

    yield build
    for adapter in adapters:
        adapter.close()
