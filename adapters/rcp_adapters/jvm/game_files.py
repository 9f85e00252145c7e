"""Digests of the files that define a game, or an agent."""

from collections.abc import Iterable
from pathlib import Path

from rcp_adapters.jvm.classpath import digest
from rcp_runner import SetupError

MAX_FILE_BYTES = 10_000_000


class GameFiles:
    """Engines read a game's files again and again, so an edit during a run has to be noticed."""

    def __init__(self, what: str = "game file") -> None:
        self._what = what
        self._first_seen: dict[str, str] = {}

    def digest(self, game: str, files: Iterable[Path]) -> str:
        """Raises `SetupError` if the files have changed since they were first digested."""
        now = digest(b"%d:" % place + _read(file, self._what) for place, file in enumerate(files))
        if self._first_seen.setdefault(game, now) != now:
            raise SetupError(f"{game} was edited during the run. Restore it, or start a campaign.")
        return now


def _read(file: Path, what: str) -> bytes:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise SetupError(f"The {what} {file} is over {MAX_FILE_BYTES:,} bytes.")
        return file.read_bytes()
    except OSError as error:
        raise SetupError(f"The {what} {file} cannot be read: {error.strerror}.") from None
