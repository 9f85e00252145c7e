"""Digests of what users can edit: a bot's module, and a game's module or file."""

import hashlib
import inspect
from pathlib import Path
from typing import Any

from rcp_adapters.openspiel import games


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def game_digest(game: Any) -> str | None:
    """Covers a game written in Python or read from a file, under any wrappers."""
    game = games.innermost(game)
    rules = (type(game), type(game.new_initial_state()))
    # The engine's own classes are compiled, and have no `__init__` written in Python.
    modules = {
        inspect.getfile(kind.__init__) for kind in rules if inspect.isfunction(kind.__init__)
    }
    names = [*sorted(modules), game.get_parameters().get("filename")]
    files = [Path(name) for name in names if name and Path(name).is_file()]
    return digest(*files) if files else None
