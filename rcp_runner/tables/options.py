"""What a user can say about a table, in Python and on the command line."""

from dataclasses import dataclass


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
