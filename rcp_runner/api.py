"""Runs and reads campaigns from Python.

Every worker imports this module, so each function imports the machinery that it needs.
"""

import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rcp_runner.analysis.status import Status


class Results:
    """What `read_campaign` and `run_campaign` return.

    Each table is a list of dicts that `pandas.DataFrame` takes, with the columns of
    `rcp-run export`. The summaries are of the moment when the campaign was read.
    """

    def __init__(self, status: "Status") -> None:
        self._status = status
        self.folder: Path = status.folder.absolute()
        self.finished: bool = status.finished
        """Whether the budget or the stop rule is met."""
        self.estimated_regret: float | None = status.regret

    def __repr__(self) -> str:
        games, matches = len(self._status.standings), self._status.matches
        return f"<Results of {self.folder}: games {games:,}, matches {matches:,}>"

    def matches(self, *, all_columns: bool = False) -> list[dict[str, Any]]:
        """The scored matches by now, oldest first."""
        from rcp_runner.report import exports

        return list(exports.matches(self.folder, all_columns=all_columns, nested=True).records())

    def pairs(self) -> list[dict[str, Any]]:
        """A summary of each pair that has matches."""
        return self._summary("pairs")

    def matrix(self) -> list[dict[str, Any]]:
        """For each game, its name and every agent's mean, or None where it has none."""
        return self._summary("matrix")

    def best(self) -> list[dict[str, Any]]:
        """Each game's recommended agent, with its runner-up and how firm the lead is."""
        return self._summary("best")

    def _summary(self, table: str) -> list[dict[str, Any]]:
        from rcp_runner.report import exports

        return list(exports.SUMMARIES[table](self._status.standings).records())


def read_campaign(folder: str | os.PathLike[str]) -> Results:
    """The results of the campaign in `folder`, which may be running."""
    from rcp_runner.analysis.status import read_status

    return Results(read_status(Path(folder)))


def run_campaign(
    folder: str | os.PathLike[str], config: str | os.PathLike[str] | None = None, **keys: Any
) -> Results:
    """Start or resume the campaign in `folder`, as `rcp-run` does, and return its results.

    `keys` are those of a config file, and override the file `config`. A signal stops the campaign
    cleanly and then takes its usual course, so Ctrl-C ends in KeyboardInterrupt.
    """
    from rcp_runner.config.plan import Request
    from rcp_runner.run import coordinator
    from rcp_runner.run.signals import StopRequests
    from rcp_runner.store import database

    folder = Path(folder)
    flags = {key: value for key, value in keys.items() if value is not None}
    if not (flags or config or database.exists(folder)):
        raise database.missing(folder)
    if plugins := flags.get("plugins"):
        is_one = isinstance(plugins, str | os.PathLike)
        flags["plugins"] = list(map(os.fspath, [plugins] if is_one else plugins))
    stop = StopRequests()
    coordinator.run(folder, Request(flags, Path(config) if config else None), stop)
    if stop.signal:
        signal.raise_signal(stop.signal)
    return read_campaign(folder)
