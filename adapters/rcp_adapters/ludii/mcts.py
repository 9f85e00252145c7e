"""The `mcts` agent. `AIFactory` would play a misspelt variant as UCT, so it is built from parts."""

import math
import re
from typing import Any, Literal

from pydantic import Field, field_validator

from rcp_adapters.jvm.machine import Loader
from rcp_adapters.ludii.limits import Iterations

# As in Ludii's own agents of these names.
_GRAVE_VISITS, _GRAVE_BIAS = 100, 1e-5
_HISTORY_WEIGHT = 3.0
_RANDOM_SHARE_OF_PLAYOUT = 0.1

NAMED_VARIANTS: dict[str, dict[str, Any]] = {
    "UCT": {},
    "UCB1Tuned": {"selection": "ucb1tuned"},
    "UCB1-GRAVE": {"selection": "ucb1grave"},
    "Progressive History": {"selection": "progressivehistory"},
    "MAST": {"playout": "mast"},
    "NST": {"playout": "nst"},
    "Score Bounded MCTS": {"score_bounds": True},
}
"""Ludii's agents that `mcts` can also spell."""


class MctsKeys(Iterations):
    selection: Literal["ucb1", "ucb1tuned", "ucb1grave", "progressivehistory"] = "ucb1"
    """ucb1, ucb1tuned, ucb1grave or progressivehistory."""
    exploration: float = Field(math.sqrt(2), ge=0)
    """The selection's exploration constant."""
    playout: Literal["random", "mast", "nst"] = "random"
    """random, mast or nst."""
    playout_cap: int = Field(200, ge=1, le=10_000_000)
    """Moves after which a playout counts as a draw."""
    score_bounds: bool = False
    """Keep proven bounds on each node's value. Ludii does so only in games without chance."""
    tree_reuse: bool = True
    """Keep the tree from one move to the next."""

    @field_validator("selection", "playout", mode="before")
    @classmethod
    def _as_in_papers(cls, value: object) -> str:
        return re.sub(r"[-_ ]", "", str(value)).lower()

    def variant(self) -> str:
        """The search, apart from its limits."""
        return f"mcts {self.model_dump(include=VARIANT_KEYS)}"


VARIANT_KEYS = {*MctsKeys.model_fields} - {*Iterations.model_fields}


def create(ludii: Loader, keys: MctsKeys) -> Any:
    selection, *before_exploration = {
        "ucb1": ("UCB1",),
        "ucb1tuned": ("UCB1Tuned",),
        "ucb1grave": ("UCB1GRAVE", _GRAVE_VISITS, _GRAVE_BIAS),
        "progressivehistory": ("ProgressiveHistory", _HISTORY_WEIGHT),
    }[keys.selection]
    playout, *after_cap = {
        "random": ("RandomPlayout",),
        "mast": ("MAST", _RANDOM_SHARE_OF_PLAYOUT),
        "nst": ("NST", _RANDOM_SHARE_OF_PLAYOUT),
    }[keys.playout]
    agent = ludii["search.mcts.MCTS"](
        ludii[f"search.mcts.selection.{selection}"](*before_exploration, keys.exploration),
        ludii[f"search.mcts.playout.{playout}"](keys.playout_cap, *after_cap),
        ludii["search.mcts.backpropagation.MonteCarloBackprop"](),
        ludii["search.mcts.finalmoveselection.RobustChild"](),
    )
    agent.setUseScoreBounds(keys.score_bounds)
    agent.setTreeReuse(keys.tree_reuse)
    return agent
