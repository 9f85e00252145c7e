"""Creates and opens a campaign's SQLite file, and puts SQLite's errors into words."""

import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from rcp_runner.support.errors import RcpError, SetupError

FILE_NAME = "campaign.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = 0x52435052  # "RCPR"
_READER_WAIT_SECONDS = 30


def exists(folder: Path) -> bool:
    try:
        return (folder / FILE_NAME).exists()
    except OSError as error:
        raise SetupError(f"The folder {folder} cannot be read: {error.strerror}.") from None


def create(folder: Path) -> None:
    """Make an empty campaign. It appears whole or not at all, so an empty file means damage."""
    draft = folder / f"{FILE_NAME}.new"
    for leftover in (draft, folder / f"{draft.name}-journal"):
        leftover.unlink(missing_ok=True)
    schema = files(__package__).joinpath("schema.sql").read_text("utf-8")
    with closing(sqlite3.connect(draft)) as connection:
        connection.executescript(
            f"BEGIN; PRAGMA application_id = {_APPLICATION_ID};"
            f"PRAGMA user_version = {FORMAT_VERSION}; {schema} COMMIT;"
        )
    draft.replace(folder / FILE_NAME)


def connect(folder: Path) -> sqlite3.Connection:
    """Open a campaign of a known format. Transactions are the caller's to begin and end."""
    path = folder / FILE_NAME
    if not exists(folder):
        raise missing(folder)
    try:
        # Readers too need mode=rw, to roll back what a killed writer left half done.
        connection = sqlite3.connect(
            f"{path.resolve().as_uri()}?mode=rw",
            uri=True,
            timeout=_READER_WAIT_SECONDS,
            isolation_level=None,
        )
    except sqlite3.Error as error:
        raise explain(folder, error) from None
    try:
        (application,) = connection.execute("PRAGMA application_id").fetchone()
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if application != _APPLICATION_ID:
            raise damaged(folder, "it is not a campaign file")
        if version > FORMAT_VERSION:
            raise SetupError(
                f"{path} has format {version}, which is newer than this rcp-runner's "
                f"({FORMAT_VERSION}). It was left untouched. Upgrade rcp-runner to open it."
            )
    except (sqlite3.Error, RcpError) as error:
        connection.close()
        raise explain(folder, error) if isinstance(error, sqlite3.Error) else error from None
    return connection


def missing(folder: Path) -> SetupError:
    return SetupError(
        f"There is no campaign in {folder}. Check the folder's name, or start one there with "
        "--framework or --config."
    )


def damaged(folder: Path, cause: object) -> SetupError:
    return SetupError(
        f"{folder / FILE_NAME} is damaged ({cause}) and was left untouched. Restore it from a "
        "backup, or salvage a copy with the .recover command of sqlite3."
    )


def error_code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, or 0 for an error of Python's own."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def explain(folder: Path, error: sqlite3.Error) -> RcpError:
    path, code = folder / FILE_NAME, error_code(error)
    if code == sqlite3.SQLITE_BUSY:
        return RcpError(f"{path} is locked by another program. Close that one and try again.")
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return RcpError(
            f"{path} cannot be written ({error}). Recorded matches are safe. Free some disk space "
            "or quota, and try again."
        )
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        return SetupError(f"{path} cannot be used ({error}). Check its folder's permissions.")
    return damaged(folder, error)
