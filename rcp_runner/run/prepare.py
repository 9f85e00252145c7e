"""Asks the engine about a plan, so that mistakes are caught before any match, and stores it."""

import logging
from dataclasses import dataclass
from typing import Any

from rcp_runner.config.keys import Config
from rcp_runner.config.plan import Plan, Request
from rcp_runner.contracts import fingerprints
from rcp_runner.store.rows import PairRow
from rcp_runner.store.writer import Store
from rcp_runner.support.errors import SetupError
from rcp_runner.support.wording import some_of
from rcp_runner.workers.worker import Worker

log = logging.getLogger(__name__)

MAX_PAIRS = 2_000_000
_NEW_FOLDER = "Use the earlier set-up, or start another campaign with --campaign NEW_FOLDER."


@dataclass(frozen=True)
class Findings:
    games: list[str]
    agents: list[str]
    fingerprint: dict[str, Any]
    about: dict[str, Any]


def refuse_other_question(store: Store, config: Config) -> None:
    if not store.has_run() or not store.has_played():
        return
    keys = {"framework", "seed"}
    before, now = store.config().model_dump(include=keys), config.model_dump(include=keys)
    _refuse_differences(store, before, now)


def examine(plan: Plan, request: Request, store: Store | None) -> Findings:
    """Start the adapter once, to resolve names and to take its fingerprint."""
    stored = store.config() if store else Config()
    # A campaign that began with an import asks about those games and agents, not the defaults.
    first_source = store.sources()[:1] if store else []
    imported = store.pairs() if store and first_source and first_source[0].file else []
    with Worker(plan.spec, warm=False) as worker:

        def select(kind: str) -> list[str]:
            earlier = getattr(stored, f"{kind}s")
            if imported and not getattr(plan.config, f"{kind}s"):
                earlier = earlier or _imported_names(worker, kind, imported)
                return _select(worker, kind, plan, earlier, add=True)
            return _select(worker, kind, plan, earlier, add=not request.is_whole)

        games, agents = select("game"), select("agent")
        if len(games) * len(agents) > MAX_PAIRS:
            raise SetupError(
                f"{len(games):,} games by {len(agents):,} agents is over the limit of "
                f"{MAX_PAIRS:,} pairs. Split the games between several campaigns."
            )
        fingerprint = worker.call("fingerprint", games=games, agents=agents)
        return Findings(games, agents, fingerprint, worker.about)


def adopt(store: Store, plan: Plan, findings: Findings) -> None:
    """Make the plan the campaign's own, unless its results would be unlike the stored ones."""
    earlier = store.meta("fingerprint") or {}
    if store.has_played():
        # A game or an agent that has no results yet may still be mended.
        played = [row for row in store.pairs() if row.played]
        earlier = fingerprints.covering(
            earlier, {r.game for r in played}, {r.agent for r in played}
        )
        _refuse_differences(store, earlier, findings.fingerprint)
    elif earlier != findings.fingerprint or store.config().framework != plan.config.framework:
        earlier = {}
        store.forget_surveys()

    config = plan.config.model_dump(exclude_unset=True, exclude={"time"})
    config |= {"games": findings.games, "agents": findings.agents}
    before = store.config()
    if (before.games, before.agents) != (findings.games, findings.agents):
        _select_pairs(store, findings, before)
    store.set_meta("config", config)
    store.set_meta("folder", plan.spec.folder)
    store.set_meta("fingerprint", earlier | findings.fingerprint)
    store.commit()


def _select(worker: Worker, kind: str, plan: Plan, earlier: list[str], *, add: bool) -> list[str]:
    """The games or agents that the plan names, else the adapter's defaults, else the `earlier`."""
    wanted = getattr(plan.config, f"{kind}s")
    listed = [name for name in getattr(plan.named_in_file, f"{kind}s") if not {*name} & {*"*?"}]
    if add or not (wanted or worker.call(f"{kind}s")):
        wanted = [*earlier, *wanted]
    if not (names := worker.call("select", kind=kind, wanted=wanted, known=listed + earlier)):
        raise SetupError(f"There are no {kind}s to play. Name some with --{kind}.")
    return list(names)


def _imported_names(worker: Worker, kind: str, pairs: list[PairRow]) -> list[str]:
    names = list(dict.fromkeys(getattr(pair, kind) for pair in pairs))
    known: list[str] = worker.call("recognise", kind=kind, names=names)
    if unknown := sorted({*names} - {*known}):
        log.warning(
            "%s does not know these imported %ss, so they get no more matches: %s",
            *(worker.spec.framework, kind, some_of(unknown)),
        )
    return known


def _select_pairs(store: Store, findings: Findings, before: Config) -> None:
    dropped = {*before.games} - {*findings.games} | {*before.agents} - {*findings.agents}
    if dropped:
        log.info(
            "No longer named, so not played (their results stay): %s", some_of(sorted(dropped))
        )
    store.select_pairs(findings.games, findings.agents)


def _refuse_differences(store: Store, before: dict[str, Any], now: dict[str, Any]) -> None:
    if different := fingerprints.differences(before, now):
        raise SetupError(
            f"These results would not be comparable with those in {store.folder}: {different}. "
            + _NEW_FOLDER
        )
