"""The report as one HTML page that needs no other file."""

import base64
from collections import Counter
from datetime import datetime
from typing import Any

import jinja2
import numpy as np
from matplotlib.colors import Colormap, to_hex

from rcp_runner.analysis.standings import PairResult
from rcp_runner.report import figures
from rcp_runner.report.contents import Contents
from rcp_runner.support.durations import format_duration
from rcp_runner.support.wording import counted, some_of

_SHADES = 65


def render_page(contents: Contents) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rcp_runner.report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "counted": counted,
        "duration": format_duration,
        "pair_name": "{0.agent} in {0.game}".format,
        "some_of": some_of,
        "thousands": "{:,}".format,
        "fixed": lambda value, digits=3: "\u2013" if value is None else f"{value:.{digits}f}",
    }
    status = contents.status
    curve = contents.history and figures.render(figures.regret, contents, "svg")
    return environment.get_template("page.html.jinja").render(
        contents=contents,
        status=status,
        name=status.folder.resolve().name,
        made=datetime.now().astimezone(),
        verdicts=Counter(s.verdict if s.best else "unplayed" for s in status.standings),
        colours=figures.VERDICT_COLOURS,
        regret_svg=curve and base64.b64encode(curve).decode(),
        data=_script_data(contents),
    )


def _script_data(contents: Contents) -> dict[str, Any]:
    """What report.js reads. Pairs are lists, since there may be tens of thousands."""
    numbers = contents.agent_numbers
    places = {standing.game: place for place, standing in enumerate(contents.games_by_winner)}

    def packed(pair: PairResult) -> list[Any]:
        return [
            *(numbers[pair.agent], pair.matches, pair.mean and round(pair.mean, 6)),
            *(round(pair.lower, 6), round(pair.upper, 6), pair.forfeits),
            *(pair.mean_cost and float(f"{pair.mean_cost:.3g}"), int(pair.set_aside)),
        ]

    return {
        "agents": list(numbers),
        "games": [
            {
                "name": standing.game,
                "verdict": standing.verdict if standing.best else "unplayed",
                "place": places[standing.game],
                "pairs": list(map(packed, standing.agents)),
            }
            for standing in contents.status.standings
        ],
        "mostMatches": contents.most_matches,
        "meanShades": _shades(figures.MEAN_COLOURS),
        "matchShades": _shades(figures.MATCH_COLOURS),
    }


def _shades(colours: Colormap) -> list[str]:
    return [to_hex(colour) for colour in colours(np.linspace(0, 1, _SHADES))]
