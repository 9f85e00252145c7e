"""`rcp-run list`."""

import inspect
import sys
from collections.abc import Mapping
from typing import Any

import click

from rcp_runner.cli.options import adapter_options, framework_option, make_request
from rcp_runner.cli.text import columns, printable
from rcp_runner.config.plan import Plan, Request, make_plan
from rcp_runner.support.settings import SettingRow, describe_settings
from rcp_runner.workers.process.messages import Kind
from rcp_runner.workers.worker import Worker

_KINDS = ("frameworks", "games", "agents", "settings", "allocators", "executors")


@click.command("list")
@click.argument("kind", type=click.Choice(_KINDS, case_sensitive=False), default="frameworks")
@framework_option
@adapter_options
@click.option("--tournament", is_flag=True, help="What a tournament is offered.")
@click.option("--workers", type=int, help="For --where.  [default: the usable cores]")
def command(kind: str, **options: Any) -> None:
    """List frameworks, games, agents, settings, allocators or executors.

    With --game or --where, `agents` lists only those that can play some such game. The keys that
    agents take follow on stderr, so that the names can be piped.

    \b
    Examples:
      rcp-run list games --framework ludii --game '*Chess*'
      rcp-run list games --where players=2 --where stochastic=false
      rcp-run list agents --framework ludii --game Hex
      rcp-run list settings --framework gvgai
    """
    request = make_request(**options)
    if kind in ("games", "agents"):
        _list_names(kind, request)
        return
    registry, framework = request.plugins_and_framework()
    if kind == "settings":
        rows = describe_settings(registry.adapter(framework).Settings)
        click.echo(columns(("setting", "default", "meaning"), rows))
    else:
        plugins = getattr(registry, "adapters" if kind == "frameworks" else kind)
        click.echo(_plugins_table(plugins, with_settings=kind != "frameworks"))


def _list_names(kind: str, request: Request) -> None:
    plan, keys = make_plan(request), {}
    with Worker(plan.spec, warm=False) as worker:
        if kind == "games":
            names = _games(worker, plan)
        else:
            names, keys = _named(worker, plan, "agent"), worker.agent_keys()
            if request.flags.keys() & {"games", "where"}:
                able = [set(worker.survey(game, names)) for game in _games(worker, plan)]
                names = [name for name in names if any(name in agents for agents in able)]
    click.echo("".join(printable(name) + "\n" for name in names), nl=False)
    if plan.config.agents:
        stems = {name.partition(":")[0] for name in names}
        keys = {name: rows for name, rows in keys.items() if name in stems}
    if keys:
        click.echo(_keys_tables(keys), file=sys.stderr)


def _named(worker: Worker, plan: Plan, kind: Kind) -> list[str]:
    wanted, known = (getattr(config, f"{kind}s") for config in (plan.config, plan.named_in_file))
    return worker.resolve(kind, wanted, known) if wanted else worker.offered(kind)


def _games(worker: Worker, plan: Plan) -> list[str]:
    from rcp_runner.run.start.game_sets import games_where

    return games_where(worker, plan, _named(worker, plan, "game"))


def _keys_tables(keys: Mapping[str, list[SettingRow]]) -> str:
    """Agents that take the same keys share a table."""
    takers: dict[tuple[SettingRow, ...], list[str]] = {}
    for agent, rows in keys.items():
        takers.setdefault(tuple(rows), []).append(printable(agent))
    return "\n".join(
        f"\nKeys of {', '.join(agents)}, given as NAME:KEY=VALUE,KEY=VALUE\n"
        + columns(SettingRow._fields, rows)
        for rows, agents in takers.items()
        if rows
    )


def _plugins_table(plugins: Mapping[str, Any], *, with_settings: bool) -> str:
    rows = []
    for name, plugin in plugins.items():
        about = inspect.cleandoc(plugin.__doc__ or "").partition("\n")[0]
        if with_settings and (keys := plugin.Settings.model_fields):
            about += f" Settings: {', '.join(keys)}."
        rows.append((name, about))
    return columns(("name", "description"), rows)
