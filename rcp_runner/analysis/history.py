"""How the estimated regret fell as matches came in."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rcp_runner.analysis.assessment import assess, mean_regret, reading_allocator
from rcp_runner.analysis.status import Status
from rcp_runner.store.reader import CampaignReader

_SHARES_OF_MATCHES = (1 / 32, 1 / 8, 1 / 4, 1 / 2, 3 / 4)
_NEAR = 1.25
_PAGES = 256
_MOST_PAGE_ROWS = 20_000
_SUMS = ("matches", "total", "squares", "cost_total", "costed")


class Point(NamedTuple):
    matches: int
    regret: float


def regret_history(reader: CampaignReader, status: Status) -> list[Point]:
    """What runs noted, with gaps filled from the log. It ends at the status's own figure."""
    if status.regret is None:
        return []
    total = status.matches
    points = {matches: regret for matches, _, regret in reader.estimates() if matches < total}
    noted = sorted(points)
    gaps = [
        target
        for target in (share * total for share in _SHARES_OF_MATCHES)
        if bisect_left(noted, target / _NEAR) == bisect_left(noted, target * _NEAR)
    ]
    points |= dict(_rebuilt(reader, status, gaps)) | {total: status.regret}
    return [Point(*point) for point in sorted(points.items())]


def _rebuilt(reader: CampaignReader, status: Status, targets: list[float]) -> Iterator[Point]:
    """Assess the campaign as it stood when the log passed each of the rising `targets`."""
    pairs = [pair for pair in status.pairs if pair.counts]
    newest, highest_pair = reader.query(
        "SELECT (SELECT max(id) FROM matches), (SELECT max(id) FROM pairs)"
    )[0]
    sums = np.zeros((highest_pair + 1, len(_SUMS)))
    step = min(newest // _PAGES + 1, _MOST_PAGE_ROWS)
    query = f"SELECT pair, {', '.join(_SUMS)} FROM addends WHERE id > ? AND id <= ?"
    for start in range(0, newest, step):
        if not targets:
            return
        page = np.array(reader.query(query, [start, start + step])).reshape(-1, len(_SUMS) + 1)
        np.add.at(sums, page[:, 0].astype(np.intp), page[:, 1:])
        if targets[0] <= (matches := int(sums[:, 0].sum())) < status.matches:
            targets = [target for target in targets if target > matches]
            then = [
                pair._replace(
                    **dict(zip(_SUMS, sums[pair.id].tolist(), strict=True)),
                    selected=True,
                    playable=True,
                    set_aside=False,
                )
                for pair in pairs
            ]
            regret = mean_regret(assess(then, reading_allocator(status.config)).regret)
            yield Point(matches, regret or 0.0)
