"""`rcp-run status`."""

import json
from importlib.metadata import version
from pathlib import Path

import click

from rcp_runner.analysis.status import read_status
from rcp_runner.cli.options import campaign_argument
from rcp_runner.cli.question import question_options
from rcp_runner.cli.status_json import as_json as status_as_json
from rcp_runner.cli.status_text import as_text
from rcp_runner.cli.text import screen_width
from rcp_runner.store import cache, database

_PAIRS_WORTH_SAVING = 10_000


@click.command("status")
@campaign_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every failure.")
@question_options
def command(folder: Path, as_json: bool, goal: str | None, margin: float | None) -> None:
    """Show the answer, how sure it is, what failed and what to do next.

    It is safe beside a running campaign.

    \b
    Examples:
      rcp-run status demo
      rcp-run status demo --json
    """
    asked = [as_json, goal, margin, str(folder), screen_width(), version("rcp-runner")]
    key = [database.stamp(folder), *asked]
    if (saved := cache.load(folder, "status")) and saved.about.get("key") == key:
        click.echo(saved.about["text"])
        return
    status = read_status(folder).asking(goal, margin)
    text = json.dumps(status_as_json(status), indent=2) if as_json else as_text(status)
    # A killed run commits nothing, so a text that says "running" could outlive it.
    if len(status.pairs) >= _PAIRS_WORTH_SAVING and not status.owner:
        cache.save(folder, "status", cache.Entry({"key": key, "text": text}, {}))
    click.echo(text)
