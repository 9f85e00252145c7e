"""`rcp-run adapter`: start an adapter of your own, and check one."""

from typing import Any

import click

from rcp_runner.cli.options import adapter_options, completing, make_request
from rcp_runner.support.errors import RcpError, SetupError


@click.group("adapter")
def command() -> None:
    """Start an adapter for your own framework, or check one."""


@command.command()
@click.argument("name")
def new(name: str) -> None:
    """Write the package rcp-NAME, with a working toy adapter and a test.

    \b
    Example:
      rcp-run adapter new my-engine
    """
    from rcp_runner.testing.scaffold import write_package

    folder = write_package(name)
    click.echo(
        f"Wrote {folder}. Install it, check it and run it:\n"
        f"  pip install -e ./{folder}\n"
        f"  rcp-run adapter check {name}\n"
        f"  rcp-run --framework {name} --campaign {name}-toy --matches 200"
    )


@command.command()
@click.argument("name", shell_complete=completing(lambda registry: registry.adapters))
@adapter_options
@click.option(
    "--matches",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many to play. By default from 2 to 32, as fit in 5 seconds.",
)
@click.option("--match-timeout", metavar="TIME", help="When a match counts as hung, such as 10m.")
@click.option(
    "--tournament", is_flag=True, default=None, help="Play every step's matches as in a tournament."
)
def check(name: str, matches: int | None, **options: Any) -> None:
    """Play a few real matches to check an adapter, and its engine's set-up.

    \b
    Examples:
      rcp-run adapter check openspiel
      rcp-run adapter check ludii --game Tic-Tac-Toe --set move_seconds=0.1
      rcp-run adapter check mine --plugin mine.py
    """
    from rcp_runner.testing.checks import run_checks

    failed = []
    for step in run_checks(make_request(framework=name, **options), matches):
        click.echo(step)
        if step.status == "FAIL":
            failed.append(step)
    if failed:
        error = SetupError if failed[0].is_setup_error else RcpError
        raise error(f"{name} failed: {', '.join(step.name for step in failed)}.")
    click.echo(f"{name} passed.")
