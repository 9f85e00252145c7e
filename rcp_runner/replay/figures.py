"""The figures of the RCP paper, drawn from a comparison."""

from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rcp_runner.replay.comparison import Comparison, mean_and_sd
from rcp_runner.support.files import writing
from rcp_runner.support.plotting import label, plot_style

# Okabe and Ito's colours, without the faint yellow. Dashes and marks differ as well, and the
# three lengths share no factor, so that styles do not repeat.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
_DASHES = ("-", "--", "-.", ":")
_MARKS = ("o", "s", "^", "D", "v")
_MOST_GAMES_NAMED = 30
_STYLE = {"axes.grid": True, "savefig.dpi": 120, "savefig.bbox": "tight"}


def save_figure(name: str, comparison: Comparison, path: Path) -> None:
    """Draw one of `FIGURES`. The suffix of `path` gives the format."""
    with plot_style(_STYLE), writing(path, binary=True) as file:
        figure = Figure(figsize=(6.4, 4.2))
        FIGURES[name](figure.subplots(), comparison)
        figure.savefig(file, format=path.suffix[1:])


def _regret(axes: Axes, comparison: Comparison) -> None:
    goal = comparison.protocol.goal
    _curves(axes, comparison, "regret", "Simple regret" if goal == "best" else "The goal's loss")


def _error(axes: Axes, comparison: Comparison) -> None:
    _curves(axes, comparison, "error", "Probability of error")


def _curves(axes: Axes, comparison: Comparison, measure: str, title: str) -> None:
    protocol = comparison.protocol
    spent = protocol.checkpoints()
    lines = []
    for runs, style in zip(comparison.runs.values(), _styles(), strict=False):
        mean, sd = mean_and_sd(getattr(runs, measure))
        axes.fill_between(spent, mean - sd, mean + sd, color=style["color"], alpha=0.13, lw=0)
        lines += axes.plot(spent, mean, markevery=max(len(spent) // 10, 1), **style)
    spread = f"mean of {protocol.runs} runs ± 1 sd" if protocol.runs > 1 else "one run"
    axes.set(xlabel="Cost" if protocol.in_cost else "Matches", ylabel=f"{title} ({spread})")
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    _legend(axes, lines, comparison)


def _means(axes: Axes, comparison: Comparison) -> None:
    # Bins are centred on 0, a half and 1, where real results pile up.
    edges = np.linspace(-0.01, 1.01, 52).tolist()
    axes.hist(comparison.recording.means, edges, color=_COLOURS[0], edgecolor="white", lw=0.4)
    axes.set(xlabel="Mean reward", ylabel="Pairs")


def _matches(axes: Axes, comparison: Comparison) -> None:
    games = list(comparison.recording.agents)
    shares = np.array([runs.game_matches.mean(axis=0) for runs in comparison.runs.values()])
    places = np.arange(1, len(games) + 1)
    lines = []
    if len(games) <= _MOST_GAMES_NAMED:
        order = shares.sum(axis=0).argsort()
        for share, style in zip(shares, _styles(), strict=False):
            lines += axes.plot(share[order], places, **{**style, "ls": "", "ms": 7}, alpha=0.8)
        axes.set_yticks(places, [label(games[game]) for game in order], fontsize=8)
        axes.set_xlabel("Matches")
        axes.set_xlim(left=0)
    else:
        for share, style in zip(shares, _styles(), strict=False):
            lines += axes.plot(places, np.sort(share)[::-1], markevery=len(games) // 10, **style)
        axes.set(xlabel="Games, from each allocator's most played", ylabel="Matches")
        axes.set_ylim(bottom=0)
    _legend(axes, lines, comparison)


def _styles() -> Iterator[dict[str, Any]]:
    for colour, dashes, mark in zip(cycle(_COLOURS), cycle(_DASHES), cycle(_MARKS)):
        yield {"color": colour, "ls": dashes, "marker": mark, "ms": 4, "lw": 1.5}


def _legend(axes: Axes, lines: list[Line2D], comparison: Comparison) -> None:
    # The space keeps matplotlib from hiding a name that starts with an underscore.
    labels = [f" {label(spec)}" for spec in comparison.runs]
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), handlelength=3.2)


FIGURES: dict[str, Callable[[Axes, Comparison], None]] = {
    "regret": _regret,
    "error": _error,
    "means": _means,
    "matches": _matches,
}
