"""The options of commands that read a table."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from rcp_runner.tables.options import TableOptions


def _column_option(role: str, holds: str) -> Any:
    return click.option(f"--{role}-column", metavar="NAME", help=f"The column of {holds}.")


_OPTIONS = (
    _column_option("game", "games"),
    _column_option("agent", "agents"),
    _column_option("reward", "rewards, where a row is a match"),
    _column_option("mean", "mean rewards, where a row is a pair"),
    _column_option("count", "how many matches a row stands for"),
    _column_option("cost", "what one match costs"),
    click.option("--percent", is_flag=True, help="Rewards run from 0 to 100."),
    click.option("--clip", is_flag=True, help="Move rewards out of range to the nearer end."),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if it is in doubt."
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        default=TableOptions.encoding,
        help="The file's encoding if not UTF-8, such as cp1252 or utf-16.",
    ),
)


def table_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options to a click command, which gets them as one `table_options` argument."""

    @wraps(command)
    def gathered(*arguments: Any, **options: Any) -> Any:
        given = {field.name: options.pop(field.name) for field in fields(TableOptions)}
        return command(*arguments, table_options=TableOptions(**given), **options)

    decorated: Callable[..., Any] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
