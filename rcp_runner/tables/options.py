"""What a user can say about a table, in Python and on the command line."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any

import click


@dataclass(frozen=True)
class TableOptions:
    """Each field is the command-line option of the same name."""

    game_column: str | None = None
    agent_column: str | None = None
    reward_column: str | None = None
    mean_column: str | None = None
    count_column: str | None = None
    cost_column: str | None = None
    percent: bool = False
    clip: bool = False
    decimal: str | None = None
    encoding: str = "utf-8-sig"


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
