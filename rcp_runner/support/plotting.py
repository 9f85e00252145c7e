"""What every plot needs: one look, and names that stay text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style

_LONGEST_LABEL = 56
_STYLE: Any = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Many publishers refuse the default, Type 3.
}


@contextmanager
def plot_style(changes: Any) -> Iterator[None]:
    """Make and save figures within this. `changes` are matplotlib's rcParams."""
    with matplotlib.style.context(["default", _STYLE, changes]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def label(name: str) -> str:
    """Control characters would make an SVG file invalid. Long names keep both their ends."""
    text = "".join(character if character.isprintable() else "\ufffd" for character in name)
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"
