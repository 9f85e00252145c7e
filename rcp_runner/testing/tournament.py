"""The step that tests whether an adapter really plays agents against each other."""

import math
import time
from dataclasses import replace
from statistics import fmean

from rcp_runner.contracts.adapter import Adapter, Match
from rcp_runner.support.errors import RcpError, SetupError
from rcp_runner.support.wording import counted
from rcp_runner.testing.bench import PLAYING_SECONDS, Bench, describe, play
from rcp_runner.testing.steps import Doubtful, Skipped
from rcp_runner.workers.process.messages import KINDS

_MOST_SEEDS = 200
_SEEDS_IF_ALL_AGREE = 16
_ROUNDING = 1e-9
# Chance alone passes both of these less than once in a thousand checks.
_STANDARD_ERRORS, _SMALLEST_BIAS = 4, 0.1
_ADVICE = "Seat match.agent by match.seat against match.opponent, and return match.agent's reward."


def check_tournament(adapter: type[Adapter], bench: Bench, matches: int | None) -> str:
    """One match, asked for once from each side, must give rewards that add up to 1."""
    if adapter.start_tournament is Adapter.start_tournament:
        raise Skipped("not declared")
    if not bench.spec.tournament:
        bench = _tournament_bench(bench)
    first = next(bench.schedule())
    totals = _play_from_both_sides(bench, first, matches)
    _expect_opponent_is_read(bench, first)
    errors = [total - 1 for total in totals.values()]
    noise = _STANDARD_ERRORS * math.hypot(*errors)
    if abs(sum(errors)) > noise and abs(fmean(errors)) > _SMALLEST_BIAS:
        raise RcpError(
            f"In {first.game!r}, the rewards of {first.agent!r} in seat 0 and {first.opponent!r} "
            f"in seat 1 add up to {fmean(totals.values()):.2f} on average, not 1. {_ADVICE}"
        )
    odd = [match for match, total in totals.items() if abs(total - 1) > _ROUNDING]
    if odd and bench.worker.about["repeatable"]:
        raise Doubtful(
            f"{describe(odd[0])} ends otherwise when it is asked for from the other side. {_ADVICE}"
        )
    agreed = "no bias seen" if odd else "the rewards add up to 1"
    return f"{counted(len(totals), 'match')} asked for from each side, and {agreed}"


def _tournament_bench(plain: Bench) -> Bench:
    """A tournament may offer other names, so the defaults stand behind those that were chosen."""
    try:
        bench = plain.for_tournaments()
    except SetupError as refusal:
        raise Skipped(f"not with these settings. {refusal}") from None
    for kind in KINDS:
        chosen, offered = (
            bench.worker.recognise(kind, plain.chosen[kind]),
            bench.worker.offered(kind),
        )
        defaults = bench.worker.resolve(kind, []) if offered else []
        bench.chosen[kind] = list(dict.fromkeys([*chosen, *defaults]))
    if not bench.can_play():
        raise Skipped("needs a two-player game, and two agents that can play it")
    return bench


def _play_from_both_sides(bench: Bench, first: Match, matches: int | None) -> dict[Match, float]:
    """The sum of the two sides' rewards, for several seeds of the pairing `first`."""
    assert first.opponent is not None
    totals: dict[Match, float] = {}
    deadline = time.monotonic() + PLAYING_SECONDS
    for number in range(math.ceil(matches / 2) if matches else _MOST_SEEDS):
        match = replace(first, number=number, seed=bench.seed(first.game, number))
        mirror = replace(match, agent=first.opponent, opponent=first.agent, seat=1)
        totals[match] = sum(play(bench.worker, side).reward for side in (match, mirror))
        all_agree = all(abs(total - 1) <= _ROUNDING for total in totals.values())
        is_clear = all_agree and len(totals) == _SEEDS_IF_ALL_AGREE
        if not matches and (is_clear or time.monotonic() > deadline):
            break
    return totals


def _expect_opponent_is_read(bench: Bench, match: Match) -> None:
    """An adapter that scores made-up agents too proves nothing by scoring a made-up opponent."""
    try:
        bench.worker.play(replace(match, opponent="no-such-agent", seat=1))
    except RcpError:
        return
    if not bench.is_scored(replace(match, agent="no-such-agent")):
        raise RcpError(f"A match against 'no-such-agent' was scored. {_ADVICE}")
