"""The checks of `rcp-run adapter check`, for use in an adapter's own tests."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rcp_runner.config.plan import Request
from rcp_runner.testing.checks import run_checks

__all__ = ["check_adapter"]


def check_adapter(
    name: str,
    *,
    settings: Mapping[str, Any] | None = None,
    games: Iterable[str] = (),
    agents: Iterable[str] = (),
    plugins: Iterable[str | Path] = (),
    config: str | Path | None = None,
    matches: int | None = None,
    tournament: bool = False,
) -> None:
    """Check the framework `name` in real workers, and raise `AssertionError` if a step fails.

    The arguments mean what the command's flags do. A doubtful step gives a warning.
    """
    __tracebackhide__ = True
    flags = {
        "framework": name,
        "settings": dict(settings or {}),
        "games": _listed(games),
        "agents": _listed(agents),
        "plugins": _listed(plugins),
        "tournament": tournament,
    }
    given = {key: value for key, value in flags.items() if value}
    steps = list(run_checks(Request(given, Path(config) if config else None), matches))
    if any(step.status == "FAIL" for step in steps):
        raise AssertionError("\n".join([f"The adapter {name!r} failed:", *map(str, steps)]))
    for step in steps:
        if step.status == "warn":
            warnings.warn(f"{name}, {step.name}: {step.message}", stacklevel=2)


def _listed(values: Iterable[str | Path]) -> list[str]:
    return [str(values)] if isinstance(values, str | Path) else list(map(str, values))
