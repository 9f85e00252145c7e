"""Writes a match in the format that `ArcadeMachine.replayGame` reads.

GVGAI's own writer needs a file before the match begins. In two-player games it also moves the
second player's actions into the first one's column once the first has died.
"""

from collections.abc import Sequence
from itertools import zip_longest

from rcp_adapters.gvgai.rewards import WIN, Ending


def action_log(
    seed: int, ticks: int, endings: Sequence[Ending], actions: Sequence[Sequence[str]]
) -> str:
    """`endings` and `actions` are by seat."""
    wins = " ".join(str(int(ending.status == WIN)) for ending in endings)
    scores = " ".join(str(ending.score) for ending in endings)
    if len(endings) == 1:
        head = [f"{seed} {wins} {scores} {ticks}"]
    else:
        head = [f"{seed} {ticks}", scores, wins]
    rows = map(" ".join, zip_longest(*actions, fillvalue="ACTION_NIL"))
    return "\n".join([*head, *rows, ""])
