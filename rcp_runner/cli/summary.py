"""A campaign's status, as text and as JSON."""

import heapq
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from rcp_runner.analysis.standings import PairResult, Standing
from rcp_runner.analysis.status import Status
from rcp_runner.cli.text import columns, printable
from rcp_runner.support.durations import format_duration
from rcp_runner.support.wording import counted, matches_played, some_of

_MOST_LISTED = 10
_MESSAGE_WIDTH = 200


def as_text(status: Status) -> str:
    sections = (_standings(status), _totals(status), _failures(status), _notes(status))
    return "\n\n".join(filter(None, ("\n".join(section) for section in sections)))


def as_json(status: Status) -> dict[str, Any]:
    return {
        "framework": status.framework,
        "allocator": status.config.allocator_in_use(),
        "matches": status.matches,
        "budget": status.config.matches,
        "finished": status.finished,
        "running": status.owner is not None,
        "owner": status.owner,
        "estimated_regret": status.regret,
        "forfeits": sum(pair.forfeits for pair in status.pairs),
        "failures": sum(row.failures for row in status.failures),
        "skipped": status.skipped,
        "voided": sum(void.matches for void in status.voids),
        "games_to_examine": status.games_to_examine,
        "unplayable_games": status.unplayable_games,
        "games": [_standing_json(standing) for standing in status.standings],
        "set_aside": [{"game": pair.game, "agent": pair.agent} for pair in status.set_aside],
        "failures_by_pair": [row._asdict() for row in status.failures],
        "hosts": [row._asdict() for row in status.hosts],
        "voids": [row._asdict() for row in status.voids],
        "warnings": list(_starvation(status)),
    }


def regret_holders(by_game: dict[str, float]) -> str:
    """Names the games that hold most of the regret, to follow its figure."""
    total = sum(by_game.values())
    if len(by_game) < 2 or not total:
        return ""
    most = heapq.nlargest(3, by_game, key=by_game.__getitem__)
    return ", most in " + ", ".join(f"{printable(g)} ({by_game[g] / total:.0%})" for g in most)


def _standing_json(standing: Standing) -> dict[str, Any]:
    best, runner_up = standing.best, standing.runner_up
    return {
        "game": standing.game,
        "best": best and best.agent,
        "mean": best and best.mean,
        "lower": best and best.lower,
        "upper": best and best.upper,
        "matches": best.matches if best else 0,
        "runner_up": runner_up and runner_up.agent,
        "runner_up_mean": runner_up and runner_up.mean,
        "verdict": standing.verdict,
        "estimated_regret": standing.regret,
    }


def _standings(status: Status) -> Iterator[str]:
    rows = [
        (
            *(standing.game, best.agent, _mean(best), f"{best.lower:.2f}-{best.upper:.2f}"),
            f"{best.matches:,}",
            f"{second.agent} ({_mean(second)})" if (second := standing.runner_up) else "-",
            standing.verdict,
        )
        for standing in status.standings
        if (best := standing.best)
    ]
    if rows:
        header = ("game", "best agent", "mean", "interval", "matches", "runner-up", "verdict")
        yield columns(header, rows, right="mean matches")
        yield "Intervals (95% Wilson) are descriptive: adaptive sampling voids their guarantee."


def _mean(pair: PairResult) -> str:
    return "-" if pair.mean is None else f"{pair.mean:.3f}"


def _totals(status: Status) -> Iterator[str]:
    state = "finished" if status.finished else "not running"
    if status.owner:
        state = f"running as process {status.owner['pid']} on {status.owner['host']}"
    about = f"{status.framework}, {status.config.allocator_in_use()}"
    yield printable(f"{status.folder} ({about if status.framework else 'imports only'}): {state}")
    forfeits = sum(pair.forfeits for pair in status.pairs)
    yield (
        f"{matches_played(status.matches, status.config.matches)}, "
        f"{format_duration(sum(host.wall for host in status.hosts))} of play, "
        f"{counted(forfeits, 'forfeit')}, "
        f"{counted(sum(row.failures for row in status.failures), 'failure')}"
    )
    verdicts = Counter(s.verdict if s.best else "unplayed" for s in status.standings)
    verdicts["to examine"] = status.games_to_examine
    verdicts["that no agent can play"] = len(status.unplayable_games)
    yield "Games: " + ", ".join(f"{n:,} {verdict}" for verdict, n in verdicts.most_common() if n)
    if status.regret is not None:
        by_game = {s.game: s.regret for s in status.standings if s.regret is not None}
        yield f"Estimated regret: {status.regret:.2g}{regret_holders(by_game)}"


def _failures(status: Status) -> Iterator[str]:
    if not status.failures:
        return
    rows = [
        (row.game, row.agent or "-", row.host, row.failures, _one_line(row.message))
        for row in status.failures[:_MOST_LISTED]
    ]
    yield columns(("game", "agent", "host", "failures", "last error"), rows, right="failures")
    if (more := len(status.failures) - _MOST_LISTED) > 0:
        yield f"... and {more:,} more, which `status --json` lists."
    by_host: Counter[str] = Counter()
    for row in status.failures:
        by_host[row.host] += row.failures
    if len(by_host) > 1:
        worst = by_host.most_common(_MOST_LISTED)
        yield printable("Failures by host: " + ", ".join(f"{host} {n:,}" for host, n in worst))


def _one_line(message: str) -> str:
    """The start says what happened, and the end usually says why."""
    line, half = " ".join(message.split()), _MESSAGE_WIDTH // 2
    return line if len(line) <= _MESSAGE_WIDTH else f"{line[:half]} ... {line[-half:]}"


def _notes(status: Status) -> Iterator[str]:
    if aside := status.set_aside:
        names = some_of([f"{pair.agent} in {pair.game}" for pair in aside])
        yield f"Set aside after repeated failures (--retry tries them again): {printable(names)}"
    if status.skipped:
        yield f"Skipped after failing (--retry plays them): {counted(status.skipped, 'match')}"
    if status.unplayable_games:
        yield f"No agent can play: {printable(some_of(status.unplayable_games))}"
    for void in status.voids:
        day = datetime.fromtimestamp(void.at).date()
        yield printable(
            f"Void {void.id} ({day}): {counted(void.matches, 'match')}, {void.description}"
        )
    for warning in _starvation(status):
        yield printable(f"Warning: {warning}")


def _starvation(status: Status) -> Iterator[str]:
    for host in status.hosts:
        if host.is_starved:
            yield (
                f"{host.starved:,} of {host.matches:,} timed matches on {host.host} were starved "
                "of CPU, which changes their results. Use fewer workers, and withdraw them with "
                "`rcp-run void DIR --starved`."
            )
