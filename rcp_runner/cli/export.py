"""`rcp-run export`."""

import csv
import json
import sys
from pathlib import Path

import click

from rcp_runner.campaign.status import read_status
from rcp_runner.cli.options import campaign_argument
from rcp_runner.report import exports


@click.command("export")
@campaign_argument
@click.option("--table", type=click.Choice(["matches", *exports.SUMMARIES]), default="matches")
@click.option("--all-columns", is_flag=True)
@click.option("--json", "as_json", is_flag=True)
def command(folder: Path, table: str, all_columns: bool, as_json: bool) -> None:
    """Print results as CSV or JSON."""
    if table == "matches":
        decode = json.loads if as_json else str
        export = exports.matches(folder, all_columns=all_columns, decode=decode)
    else:
        export = exports.SUMMARIES[table](read_status(folder).standings)
    if as_json:
        json.dump(list(export.records()), sys.stdout)
    else:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(export.columns)
        writer.writerows(export.rows)
