"""What a campaign has learned beside its answer, for the report."""

from typing import NamedTuple

from rcp_runner.analysis.snapshot import Snapshot
from rcp_runner.contracts.registry import Registry
from rcp_runner.stats.lessons import Effect, Worth, lessons, parameter_effects, portfolio_worth
from rcp_runner.stats.model.earlier import Trust
from rcp_runner.stats.model.features import agent_features
from rcp_runner.stats.tallies import Tallies


class Learned(NamedTuple):
    earlier: list[tuple[str, Trust]]
    """Each earlier table's name, and how far it holds."""
    features: float | None
    """The share of the agents' variation from game to game that like games explain."""
    effects: list[Effect]
    worth: Worth | None


def learned(snapshot: Snapshot) -> Learned:
    """Empty for a tournament, whose model takes no side information."""
    side, agents = snapshot.side, {row.agent for row in snapshot.contenders}
    has_clues = side.features or side.earlier or any(map(agent_features, agents))
    if snapshot.config.tournament or not (snapshot.matches and has_clues):
        return Learned(earlier=[], features=None, effects=[], worth=None)
    tallies = tallies_of(snapshot)
    found = lessons(tallies, side)
    return Learned(
        earlier=list(zip(snapshot.side_sources, found.earlier, strict=False)),
        features=found.features,
        effects=parameter_effects(tallies, side),
        worth=portfolio_worth(tallies, side),
    )


def tallies_of(snapshot: Snapshot) -> Tallies:
    """All the evidence, with only the contenders active."""
    allocator = Registry().make_allocator("pooled", {}, None, None)
    snapshot.inform(allocator, snapshot.contenders)
    tallies: Tallies = allocator.tallies
    return tallies
