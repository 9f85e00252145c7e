"""One invocation, from a request to the end of its run."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from rcp_runner.config.plan import Plan, Request, make_plan
from rcp_runner.run import prepare
from rcp_runner.run.assessor import Assessor
from rcp_runner.run.journal import Journal
from rcp_runner.run.loop import Ending, Loop, Progress
from rcp_runner.run.signals import Stopped, StopRequests
from rcp_runner.store import database, ownership
from rcp_runner.store.writer import Store, unwritable
from rcp_runner.support.errors import SetupError
from rcp_runner.support.settings import parse_settings
from rcp_runner.workers.local import usable_cores

log = logging.getLogger(__name__)

_LOGS = "logs"


def choose_folder(request: Request) -> Path:
    """The default folder, unless it is in use for something else, such as an engine's checkout."""
    folder = request.default_folder()
    if folder.is_dir() and not database.exists(folder):
        ours = (database.FILE_NAME, ownership.FOLDER_NAME)
        if any(not entry.name.startswith(ours) for entry in folder.iterdir()):
            raise SetupError(
                f"The default folder {folder} holds other files. Choose one with --campaign."
            )
    return folder


def run(
    folder: Path,
    request: Request,
    stop: StopRequests,
    show: Callable[[Progress], None] = lambda progress: None,
    *,
    retry: bool = False,
) -> Ending:
    """Start or resume the campaign in `folder`. With `retry`, pairs set aside play again."""
    started = time.monotonic()
    try:
        with stop.listening(), ExitStack() as stack:
            store = None
            if database.exists(folder):
                store = stack.enter_context(Store(folder, on_wait=stop.raise_if_due))
            plan = _plan(request, store)
            config = plan.config
            allocator = config.new_allocator(plan.registry)
            options = dict(config.executor)
            kind = plan.registry.executor(str(options.pop("name", "")))
            settings = parse_settings(kind.Settings, options, f"The {kind.name} executor")
            findings = prepare.examine(plan, request, store)
            # Only now is a new folder made, so that a mistake leaves nothing behind.
            resuming = store is not None
            if store is None:
                store = stack.enter_context(Store(folder, create=True, on_wait=stop.raise_if_due))
                prepare.refuse_other_question(store, config)  # Another run may have got in first.
            prepare.adopt(store, plan, findings)
            _announce(folder, plan, findings, resuming=resuming)

            journal = Journal(store, timed=findings.timed)
            if retry:
                journal.forgive(_troubled_pairs(store))
            journal.run_started(config.allocator_in_use())
            store.commit()
            assessor = Assessor(store, plan.registry, config)
            deadline = config.time and started + config.time
            loop = Loop(store, journal, config, allocator, assessor, stop, deadline)
            spec = replace(plan.spec, fingerprint=findings.fingerprint, logs=_logs(folder))
            with closing(kind(settings, spec, config.workers)) as executor:
                stop.grace, stop.playing = config.grace, True
                ending = loop.run(executor, show)
            journal.run_ended(ending)
            store.commit()
            with suppress(Stopped):
                assessor.refresh(loop.matches, now=not stop.is_due)
            return ending
    except Stopped:
        return "signal"


def _plan(request: Request, store: Store | None) -> Plan:
    if store is None:
        return make_plan(request)
    if store.meta("config") is None and not request.is_whole:
        raise SetupError(f"{store.folder} has no framework yet. Give one with --framework.")
    plan = make_plan(request, store.config(), Path(store.meta("folder") or "."))
    prepare.refuse_other_question(store, plan.config)
    return plan


def _troubled_pairs(store: Store) -> list[int]:
    query = "SELECT id FROM pairs WHERE set_aside UNION SELECT pair FROM pending WHERE skipped"
    return [pair for (pair,) in store.query(query)]


def _logs(folder: Path) -> str:
    try:
        (folder / _LOGS).mkdir(exist_ok=True)
    except OSError as error:
        raise unwritable(folder, error.strerror) from None
    return str(folder.resolve() / _LOGS)


def _announce(folder: Path, plan: Plan, findings: prepare.Findings, *, resuming: bool) -> None:
    config = plan.config
    log.info(
        "%s %s: %s, games %s, agents %s, allocator %s",
        *("Resuming" if resuming else "Starting", folder, config.framework),
        *(f"{len(findings.games):,}", len(findings.agents), config.allocator_in_use()),
    )
    is_local = config.executor["name"] == "local"
    if findings.timed and is_local and (config.workers or 0) > (cores := usable_cores()):
        log.warning(
            "%d workers share %d cores. Moves are timed, so agents will play worse.",
            *(config.workers, cores),
        )
