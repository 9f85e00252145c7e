"""Readies an allocator for a campaign, and refuses one that cannot serve it."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real

from rcp_runner.contracts.allocator import Allocator
from rcp_runner.contracts.allocator_base import AllocatorBase
from rcp_runner.contracts.goal import Goal
from rcp_runner.stats.side import Feature, SideInformation
from rcp_runner.support.errors import SetupError


def serving_class(
    named: type[Allocator], goal: Goal, tournament: bool, installed: Iterable[type[Allocator]]
) -> type[AllocatorBase]:
    """The class that does the work of the allocator that was `named`."""
    if kind := _serving(named, goal, tournament):
        return kind
    if not tournament:
        task = f"serve the goal {goal}"
    elif _serving(named, Goal(), tournament):
        task = f"serve the goal {goal} in a tournament"
    else:
        task = "run a tournament"
    able = [other.name for other in installed if _serving(other, goal, tournament)]
    remedy = f" Choose from: {', '.join(able)}." if able else ""
    raise SetupError(f"The allocator {named.name} cannot {task}.{remedy}")


def set_up(
    allocator: AllocatorBase,
    pairs: Mapping[str, Iterable[str]],
    goal: Goal,
    side: SideInformation | None,
) -> None:
    allocator.goal = goal
    if side is not None:
        allocator.side = side
    listed = {game: [one] if isinstance(one, str) else list(one) for game, one in pairs.items()}
    goal.check(listed)
    for game, agents in listed.items():
        allocator.add(game, agents)


def checked_side(
    features: Mapping[str, Mapping[str, Feature]] | None,
    earlier: Sequence[Mapping[str, Mapping[str, float]]] | None,
) -> SideInformation:
    """Side information as a program gives it. A mean of NaN or None is a gap."""
    features, earlier = {} if features is None else features, [] if earlier is None else earlier
    if not _is_table(features):
        raise SetupError("Give features as {game: {name: value}}.")
    if not (isinstance(earlier, Sequence) and all(map(_is_table, earlier))):
        raise SetupError("Give earlier as a list of tables, each {game: {agent: mean}}.")
    tables = [{game: _means(game, row) for game, row in table.items()} for table in earlier]
    return SideInformation(dict(features), tables)


def _serving(named: type[Allocator], goal: Goal, tournament: bool) -> type[AllocatorBase] | None:
    kind = vars(named).get("in_tournaments") if tournament else named
    return kind if kind and goal.kind in kind.goals else None


def _is_table(value: object) -> bool:
    return isinstance(value, Mapping) and all(isinstance(row, Mapping) for row in value.values())


def _means(game: str, row: Mapping[str, object]) -> dict[str, float]:
    means = {}
    for agent, mean in row.items():
        if mean is None or mean != mean:
            continue
        if not (isinstance(mean, Real) and 0 <= float(mean) <= 1):
            raise SetupError(f"The earlier mean of {agent!r} in {game!r} is {mean!r}: give 0 to 1.")
        means[agent] = float(mean)
    return means
