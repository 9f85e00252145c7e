"""Keeps slow results beside the campaign. They are no part of its state, so readers save too."""

import io
import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rcp_runner.support.errors import RcpError
from rcp_runner.support.files import writing

FOLDER_NAME = "cache"


class Entry(NamedTuple):
    about: dict[str, Any]
    """JSON values, among them whatever tells if the entry is still good."""
    arrays: Mapping[str, Any]


def load(folder: Path, name: str) -> Entry | None:
    try:
        with np.load(folder / FOLDER_NAME / f"{name}.npz") as stored:
            arrays = dict(stored)
        return Entry(json.loads(arrays.pop("about").tobytes()), arrays)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def save(folder: Path, name: str, entry: Entry) -> None:
    """Does nothing where the folder cannot be written."""
    about = np.frombuffer(json.dumps(entry.about).encode(), np.uint8)
    with suppress(OSError, RcpError):
        (folder / FOLDER_NAME).mkdir(exist_ok=True)
        with writing(folder / FOLDER_NAME / f"{name}.npz", binary=True) as file:
            packed = io.BytesIO()  # A zip file is written out of order, which a stream forbids.
            np.savez(packed, about=about, **entry.arrays)
            file.write(packed.getbuffer())
