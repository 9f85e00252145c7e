"""Opens what results are written to, and puts failures into words."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from rcp_runner.store import database
from rcp_runner.support.errors import RcpError, SetupError

STDOUT = Path("-")


@contextmanager
def writing(path: Path) -> Iterator[TextIO]:
    """A UTF-8 stream. A reader that leaves early, as `head` does, is no error."""
    if Path(os.path.realpath(path)).name == database.FILE_NAME:
        raise SetupError(f"{path} is the name of a campaign's own file. Choose another --output.")
    target = os.dup(sys.stdout.fileno()) if path == STDOUT else path
    try:
        stream = open(target, "w", encoding="utf-8", errors="replace", newline="")  # noqa: PTH123, SIM115
    except OSError as error:
        raise SetupError(
            f"{path} cannot be written: {error.strerror}. Choose another --output."
        ) from None
    try:
        with stream:
            yield stream
    except BrokenPipeError:
        pass
    except OSError as error:
        name = "The output" if path == STDOUT else path
        raise RcpError(f"{name} is incomplete: {error.strerror}.") from None
