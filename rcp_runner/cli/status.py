"""`rcp-run status`."""

import json
from pathlib import Path

import click

from rcp_runner.analysis.status import read_status
from rcp_runner.cli import summary
from rcp_runner.cli.options import campaign_argument


@click.command("status")
@campaign_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every failure.")
def command(folder: Path, as_json: bool) -> None:
    """Show each game's best agent, progress and failures.

    It is safe beside a running campaign.

    \b
    Examples:
      rcp-run status demo
      rcp-run status demo --json
    """
    status = read_status(folder)
    click.echo(
        json.dumps(summary.as_json(status), indent=2) if as_json else summary.as_text(status)
    )
