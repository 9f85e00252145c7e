"""Finds plugins, and looks their classes up by name."""

import importlib.util
import logging
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, TypeVar, overload

import pluggy

from rcp_runner.contracts import hooks
from rcp_runner.contracts.adapter import Adapter
from rcp_runner.contracts.allocator import Allocator
from rcp_runner.contracts.executor import Executor
from rcp_runner.contracts.goal import Goal, parse_goal
from rcp_runner.contracts.making import checked_side, serving_class, set_up
from rcp_runner.stats.side import Feature, SideInformation
from rcp_runner.support.errors import SetupError, unknown_name
from rcp_runner.support.settings import parse_settings, split_spec

log = logging.getLogger(__name__)

PluginT = TypeVar("PluginT", Adapter, Allocator, Executor)
_Pairs = Mapping[str, Iterable[str]]


class Registry:
    """The installed plugins, plus single `.py` files. A broken installed one is only reported."""

    def __init__(self, files: Iterable[Path] = ()) -> None:
        self._manager = pluggy.PluginManager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        self._files = {str(path.resolve()): path for path in files}
        for entry_point in _installed():
            self._load(entry_point.value, entry_point.load)
        for name, path in self._files.items():
            self._load(name, partial(_import_file, path))

    @cached_property
    def adapters(self) -> dict[str, type[Adapter]]:
        return self._collect("register_adapters", Adapter)

    @cached_property
    def allocators(self) -> dict[str, type[Allocator]]:
        return self._collect("register_allocators", Allocator)

    @cached_property
    def executors(self) -> dict[str, type[Executor]]:
        return self._collect("register_executors", Executor)

    def adapter(self, name: str) -> type[Adapter]:
        return _look_up("framework", name, self.adapters)

    def executor(self, name: str) -> type[Executor]:
        return _look_up("executor", name, self.executors)

    def allocator(self, name: str) -> type[Allocator]:
        return _look_up("allocator", name, self.allocators)

    @overload
    def make_allocator(
        self,
        spec: str,
        pairs: _Pairs,
        seed: int | None = ...,
        budget: int | None = ...,
        *,
        goal: str | Goal = ...,
        side: SideInformation | None = ...,
        tournament: Literal[False] = ...,
    ) -> Allocator: ...

    @overload
    def make_allocator(
        self,
        spec: str,
        pairs: _Pairs,
        seed: int | None = ...,
        budget: int | None = ...,
        *,
        goal: str | Goal = ...,
        side: SideInformation | None = ...,
        tournament: bool,
    ) -> Any: ...

    def make_allocator(
        self,
        spec: str,
        pairs: _Pairs,
        seed: int | None = None,
        budget: int | None = None,
        *,
        goal: str | Goal = "best",
        side: SideInformation | None = None,
        tournament: bool = False,
    ) -> Any:
        """An `Allocator`, or with `tournament` its counterpart."""
        name, values = split_spec(spec)
        asked = parse_goal(goal)
        kind = serving_class(self.allocator(name), asked, tournament, self.allocators.values())
        allocator = kind(parse_settings(kind.Settings, values, f"Allocator {name}"), seed, budget)
        set_up(allocator, pairs, asked, side)
        return allocator

    def _load(self, name: str, load: Callable[[], object]) -> None:
        try:
            plugin = load()
            self._manager.register(plugin, name)
            self._manager.check_pending()
            if not self._manager.get_hookcallers(plugin):
                raise SetupError("it has no function marked with @rcp_runner.hookimpl")
        except (Exception, SystemExit) as error:
            self._manager.set_blocked(name)
            self._report(name, error)

    def _collect(self, hook: str, kind: Any) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                for offered in implementation.function():
                    if not (isinstance(offered, type) and issubclass(offered, kind)):
                        raise SetupError(f"{hook} must return subclasses of {kind.__name__}")
                    if found.setdefault(offered.name, offered) is not offered:  # type: ignore[attr-defined]
                        raise SetupError(f"the name {offered.name!r} is taken; choose another")  # type: ignore[attr-defined]
            except (Exception, SystemExit) as error:
                self._report(implementation.plugin_name, error)
        return dict(sorted(found.items()))

    def _report(self, name: str, error: BaseException) -> None:
        cause = str(error) if isinstance(error, SetupError) else f"{type(error).__name__}: {error}"
        if name in self._files:
            raise SetupError(f"The plugin {self._files[name]} cannot be used: {cause}") from None
        log.warning("The plugin %s is broken and was skipped: %s", name, cause)


def make_allocator(
    spec: str,
    pairs: _Pairs,
    seed: int | None = None,
    budget: int | None = None,
    *,
    goal: str = "best",
    features: Mapping[str, Mapping[str, Feature]] | None = None,
    earlier: Sequence[Mapping[str, Mapping[str, float]]] | None = None,
    tournament: bool = False,
) -> Any:
    """Build the installed allocator that `spec` names, over each game's agents in `pairs`.

    `budget` is the total of matches that will be told, for allocators that plan ahead. `goal` is
    `best`, `top:K`, `beats:AGENT` or `overall`. The pooled model learns from `features`, as
    `{game: {name: value}}`, and from `earlier`, a list of tables `{game: {agent: mean}}`.
    The result is an `Allocator`, or with `tournament` one that pairs agents with each other.
    """
    side = checked_side(features, earlier)
    return Registry().make_allocator(
        spec, pairs, seed, budget, goal=goal, side=side, tournament=tournament
    )


@cache
def _installed() -> Any:
    return entry_points(group=hooks.PROJECT)


def _look_up(kind: str, name: str, known: Mapping[str, type[PluginT]]) -> type[PluginT]:
    if (found := known.get(name) or known.get(name.lower())) is None:
        raise unknown_name(kind, name, known)
    return found


def _import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"rcp_plugin_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise SetupError("there is no such .py file")
    # Like a script, a plugin file may import the modules that lie beside it.
    if str(path.resolve().parent) not in sys.path:
        sys.path.append(str(path.resolve().parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
