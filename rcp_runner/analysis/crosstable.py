"""How each agent of a tournament has fared against each other one."""

from typing import NamedTuple

from rcp_runner.analysis.snapshot import Snapshot


class Meeting(NamedTuple):
    """One side of a pairing, over both seats."""

    matches: int
    total: float

    @property
    def mean(self) -> float:
        return min(max(self.total / self.matches, 0.0), 1.0)


def meetings(snapshot: Snapshot) -> dict[int, dict[int, Meeting]]:
    """By the ids of a pair and then its opponent. Each pairing appears from both sides."""
    table: dict[int, dict[int, Meeting]] = {}
    for row in snapshot.seatings:
        sides = (
            (row.pair, row.opponent, row.total),
            (row.opponent, row.pair, row.matches - row.total),
        )
        for own, other, total in sides:
            before = table.setdefault(own, {}).get(other, Meeting(0, 0.0))
            table[own][other] = Meeting(before.matches + row.matches, before.total + total)
    return table


def field_scores(snapshot: Snapshot) -> dict[int, tuple[float, float]]:
    """By place in `snapshot.pairs`: the mean over the contenders met, each weighing the same, and
    the number of matches that a plain mean would need to be as precise."""
    if not (table := meetings(snapshot)):
        return {}
    field, scores = {row.id for row in snapshot.contenders}, {}
    for place, row in enumerate(snapshot.pairs):
        if met := [meeting for other, meeting in table.get(row.id, {}).items() if other in field]:
            precision = len(met) ** 2 / sum(1 / meeting.matches for meeting in met)
            scores[place] = sum(meeting.mean for meeting in met) / len(met), precision
    return scores
