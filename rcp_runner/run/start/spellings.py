"""Finds imported names that are the framework's but for case and punctuation."""

import logging

from rcp_runner.config.plan import Plan
from rcp_runner.store.reader import CampaignReader
from rcp_runner.store.rows import PairRow
from rcp_runner.support.errors import SetupError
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
    if reader is None or not any(source.file for source in reader.sources()):
        return {kind: {} for kind in KINDS}
    pairs = reader.pairs()
    return {kind: _adopted(worker, plan, pairs, kind) for kind in KINDS}


def _adopted(worker: Worker, plan: Plan, pairs: list[PairRow], kind: Kind) -> dict[str, str]:
    live = {getattr(p, kind) for p in pairs if p.selected or p.played or p.playable is not None}
    imported = sorted({getattr(pair, kind) for pair in pairs if pair.matches} - live)
    accepted = worker.recognise(kind, imported)
    if not (unknown := sorted({*imported} - {*accepted})):
        return {}
    wanted = getattr(plan.config, f"{kind}s")
    named = [*(name for name in wanted if not is_pattern(name)), *sorted(live)]
    known = [*worker.offered(kind), *accepted, *worker.recognise(kind, named)]
    if not (spellings := match_names(unknown, known)):
        return {}
    listed = some_of([f"{old} is {new}" for old, new in spellings.items()], 3)
    if plan.config.adopt_names:
        log.info("Imported %ss take the framework's names: %s.", kind, listed)
        return spellings
    offer = (
        f"To play the imported {kind}s that differ from the framework's only by case and "
        f"punctuation, pass --adopt-names: {listed}."
    )
    if not (accepted or wanted or live):
        # Going on would fill the campaign with the adapter's defaults, which nobody asked about.
        raise SetupError(f"{offer} Or name the {kind}s to play with --{kind}.")
    log.warning("%s", offer)
    return {}
