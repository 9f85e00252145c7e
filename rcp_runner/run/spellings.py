"""Finds imported names that are the framework's but for case and punctuation."""

import logging

from rcp_runner.config.plan import Plan
from rcp_runner.store.reader import CampaignReader
from rcp_runner.support.names import is_pattern
from rcp_runner.support.wording import some_of
from rcp_runner.tables.names import match_names
from rcp_runner.workers.process.messages import KINDS, Kind
from rcp_runner.workers.worker import Worker

log = logging.getLogger(__name__)

Spellings = dict[Kind, dict[str, str]]
"""The new name for each old one."""


def adopted_spellings(worker: Worker, plan: Plan, reader: CampaignReader | None) -> Spellings:
    """The renames that `--adopt-names` asks for. Without it there are none, and it is offered."""
    adopted: Spellings = {kind: {} for kind in KINDS}
    if reader is None or not any(source.file for source in reader.sources()):
        return adopted
    for kind in KINDS:
        spellings = _spellings(worker, plan, reader, kind)
        listed = some_of([f"{old} is {new}" for old, new in spellings.items()], 3)
        if spellings and plan.config.adopt_names:
            adopted[kind] = spellings
            log.info("Imported %ss take the framework's names: %s.", kind, listed)
        elif spellings:
            log.warning(
                "To play the imported %ss that differ from the framework's only by case and "
                "punctuation, pass --adopt-names: %s.",
                kind,
                listed,
            )
    return adopted


def _spellings(worker: Worker, plan: Plan, reader: CampaignReader, kind: Kind) -> dict[str, str]:
    pairs = reader.pairs()
    live = {getattr(p, kind) for p in pairs if p.selected or p.played or p.playable is not None}
    imported = sorted({getattr(pair, kind) for pair in pairs if pair.matches} - live)
    accepted = worker.recognise(kind, imported)
    if not (unknown := sorted({*imported} - {*accepted})):
        return {}
    named = [name for name in getattr(plan.config, f"{kind}s") if not is_pattern(name)]
    known = [*worker.offered(kind), *accepted, *worker.recognise(kind, [*named, *sorted(live)])]
    return match_names(unknown, known)
