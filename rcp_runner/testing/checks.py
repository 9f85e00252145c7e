"""The steps that an adapter must pass. They use workers just as a campaign does."""

import json
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import count, pairwise
from typing import Any

from rcp_runner.config.plan import Request, make_plan
from rcp_runner.contracts.adapter import Match
from rcp_runner.support.errors import RcpError, SetupError
from rcp_runner.testing import resources
from rcp_runner.testing.steps import Doubtful, Skipped, Step, run_step
from rcp_runner.workers.worker import Worker, close_all, wait_for_any

# Quick engines play many matches, so that luck cannot hide a fault. Slow ones play few.
_FEWEST_MATCHES, _MOST_MATCHES, _PLAYING_SECONDS = 2, 32, 5
_MATCHES_FOR_A_TREND = 10
_CLOSE_SECONDS, _LEAVING_SECONDS = 5, 2
_KINDS = ("game", "agent")
_BAD_REWARD = re.compile(r'reward"? must be')


def run_checks(request: Request, matches: int | None = None) -> Iterator[Step]:
    """Yield each step as it ends."""
    with ExitStack() as workers:
        checks = _Checks(request, matches, workers)
        blocker = None
        for name, check, is_needed_later in (
            ("settings", checks.settings, True),
            ("listing", checks.listing, True),
            ("unknown names", checks.unknown_names, False),
            ("fingerprint", checks.fingerprint, True),
            ("matches", checks.matches, False),
            ("reward range", checks.reward_range, False),
            ("repeatability", checks.repeatability, False),
            ("leaking state", checks.leaking_state, False),
            ("clean shutdown", checks.clean_shutdown, False),
        ):
            step = Step(name, "skip", f"needs {blocker}") if blocker else run_step(name, check)
            if step.status == "FAIL" and is_needed_later:
                blocker = name
            yield step


class _Checks:
    """Each public method is a step, and may use what the steps before it found."""

    def __init__(self, request: Request, matches: int | None, workers: ExitStack) -> None:
        self._request, self._wanted_matches, self._workers = request, matches, workers
        self._offered: dict[str, list[str]] = {}
        self._chosen: dict[str, list[str]] = {}
        self._playable: dict[str, list[str]] = {}
        self._results: dict[Match, dict[str, Any]] = {}
        self._usage: list[dict[str, int]] = []
        self._all_played = self._repeats = False
        self._bad_reward: str | None = None

    def settings(self) -> str:
        try:
            self._plan = make_plan(self._request)
        except RcpError:
            raise
        except Exception as error:  # Unlike the rest of an adapter, its Settings run here.
            raise RcpError(
                f"Settings must be a working subclass of rcp_runner.Settings, but: {error!r}"
            ) from None
        self._worker = self._start(warm=False)
        versions = ", ".join(map(" ".join, self._worker.about["versions"].items()))
        return "the adapter starts" + (versions and f" ({versions})")

    def listing(self) -> str:
        for kind in _KINDS:
            self._offered[kind] = self._worker.call(f"{kind}s")
            if self._worker.call(f"{kind}s") != self._offered[kind]:
                raise RcpError(f"{kind}s() gave another list when it was called again.")
            chosen = self._chosen[kind] = self._worker.call(
                "select",
                kind=kind,
                wanted=getattr(self._plan.config, f"{kind}s"),
                known=getattr(self._plan.named_in_file, f"{kind}s"),
            )
            if not chosen:
                raise RcpError(f"There are no {kind}s: {kind}s() must list at least one.")
            recognised = self._worker.call("recognise", kind=kind, names=chosen)
            if strangers := sorted(set(chosen) - set(recognised)):
                raise RcpError(f"default_{kind}s() gives {strangers[0]!r}, which {kind}s() lacks.")
        if not any(map(self._agents_of, self._chosen["game"])):
            raise RcpError("can_play() is false for every pair.")
        return ", ".join(_counted(len(self._chosen[kind]), kind) for kind in _KINDS)

    def unknown_names(self) -> str:
        accepted = [kind for kind in _KINDS if not self._refuses(kind, f"no-such-{kind}")]
        if not accepted:
            return "refused before any match"
        for kind in accepted:
            stranger: dict[str, Any] = {kind: f"no-such-{kind}"}
            with Worker(self._plan.spec) as worker:
                try:
                    _play(worker, replace(next(self._schedule()), **stranger))
                except RcpError:
                    continue
            # An adapter that lists nothing, such as `command`, has nothing to check a name by.
            raise (RcpError if self._offered[kind] else Doubtful)(
                f"The {kind} 'no-such-{kind}' was played and scored, so a misspelt name would be "
                "too. Refuse it."
            )
        if listed := [kind for kind in accepted if self._offered[kind]]:
            raise Doubtful(f"check_{listed[0]}() accepts any name; only its matches fail.")
        return "their matches fail"

    def fingerprint(self) -> str:
        self._fingerprint = self._take_fingerprint()
        close_all([self._worker])
        self._worker = self._start(warm=True)
        self._expect_unchanged("in a second worker")
        return "a second worker warms up and agrees"

    def matches(self) -> str:
        start = time.monotonic()
        for played, match in enumerate(self._schedule()):
            out_of_time = played >= _FEWEST_MATCHES and time.monotonic() - start > _PLAYING_SECONDS
            if played == (self._wanted_matches or _MOST_MATCHES):
                break
            if out_of_time and not self._wanted_matches:
                break
            try:
                self._results[match] = _play(self._worker, match)
            except RcpError as error:
                if not _BAD_REWARD.search(str(error)):
                    raise
                self._bad_reward = str(error)
                raise Skipped("stopped by a bad reward") from None
            self._usage.append(resources.usage(self._worker))
        self._all_played = True
        games, agents = (
            _counted(len({getattr(match, kind) for match in self._results}), kind)
            for kind in _KINDS
        )
        cost = sum(result["wall"] for result in self._results.values()) / len(self._results)
        return f"{len(self._results)} played, of {games} and {agents}, {cost:.3f} s each"

    def reward_range(self) -> str:
        if self._bad_reward:
            raise RcpError(self._bad_reward)
        self._need_matches()
        rewards = [result["reward"] for result in self._results.values()]
        if len(rewards) >= _MATCHES_FOR_A_TREND and min(rewards) == max(rewards):
            raise Doubtful(f"Every reward was {rewards[0]:g}. Is it read from the finished match?")
        return f"from {min(rewards):g} to {max(rewards):g}"

    def repeatability(self) -> str:
        self._need_matches()
        if not self._worker.about["repeatable"]:
            raise Skipped("not declared")
        # The same order, so that state passed from match to match is left to the next step.
        again = self._replay(list(self._results))
        if difference := self._difference(again, "reward", "forfeit"):
            raise RcpError(
                f"{difference} in a second worker. Seed every generator from match.seed, or "
                "declare that the adapter is not repeatable."
            )
        self._repeats = True
        if difference := self._difference(again, "details"):
            raise Doubtful(f"{difference} in a second worker, though the rewards agree.")
        return "a second worker gives the same results"

    def leaking_state(self) -> str:
        self._need_matches()
        for resource in self._usage[0]:
            counts = [usage[resource] for usage in self._usage[-_MATCHES_FOR_A_TREND:]]
            if len(counts) == _MATCHES_FOR_A_TREND and all(a < b for a, b in pairwise(counts)):
                raise RcpError(f"Every match leaves more {resource}: {counts[-1]} by the end.")
        self._revive()
        self._expect_unchanged("after playing")
        if not self._repeats:
            return "none seen, but only repeatable results can be compared"
        backwards = self._replay(list(reversed(self._results)))
        if difference := self._difference(backwards, "reward", "forfeit"):
            raise RcpError(
                f"{difference} when the matches were played in reverse order. Build or reset the "
                "game, the agents and their generators in play()."
            )
        return "the order of the matches changes nothing"

    def clean_shutdown(self) -> str:
        self._revive()
        children = resources.children(self._worker)
        self._worker.stop()
        # Taking the reply would kill the worker's group, and with it the evidence.
        wait_for_any([self._worker], _CLOSE_SECONDS)
        survivors = resources.kill_survivors(children, _LEAVING_SECONDS)
        outcome = self._worker.wait()
        if outcome.status != "done":
            raise RcpError(f"close() failed: {outcome.value}")
        if survivors:
            raise RcpError(f"close() left processes running: {'; '.join(survivors[:3])}")
        return "no process is left"

    def _start(self, *, warm: bool) -> Worker:
        return self._workers.enter_context(Worker(self._plan.spec, warm=warm))

    def _revive(self) -> None:
        """A failure may have cost the worker its life, which is not the next step's fault."""
        if not self._worker.idle:
            self._worker = self._start(warm=True)

    def _need_matches(self) -> None:
        if not self._all_played:
            raise Skipped("needs matches")

    def _refuses(self, kind: str, name: str) -> bool:
        try:
            self._worker.call("select", kind=kind, wanted=[name], known=[])
        except SetupError:
            return True
        except RcpError as error:
            raise RcpError(f"check_{kind}({name!r}) must raise SetupError, not: {error}") from None
        return False

    def _take_fingerprint(self) -> dict[str, Any]:
        self._revive()
        names = {f"{kind}s": self._chosen[kind] for kind in _KINDS}
        return dict(self._worker.call("fingerprint", **names))

    def _expect_unchanged(self, when: str) -> None:
        before, now = self._fingerprint, self._take_fingerprint()
        for key in before | now:
            if before.get(key) != now.get(key):
                raise RcpError(
                    f"The fingerprint's {key} was {before.get(key)!r}, but {now.get(key)!r} "
                    f"{when}, so no campaign could resume."
                )
        for kind in _KINDS:
            if set(self._worker.call(f"{kind}s")) != set(self._offered[kind]):
                raise RcpError(f"{kind}s() gave other names {when}.")

    def _agents_of(self, game: str) -> list[str]:
        if game not in self._playable:
            self._revive()
            agents = self._chosen["agent"]
            self._playable[game] = self._worker.call("survey", game=game, agents=agents)
        return self._playable[game]

    def _schedule(self) -> Iterator[Match]:
        """Two matches of a pair, for both seats, then on to another game and another agent."""
        numbers: Counter[tuple[str, str]] = Counter()
        for lap in count():
            for position, game in enumerate(self._chosen["game"]):
                if not (agents := self._agents_of(game)):
                    continue
                agent = agents[(position + lap) % len(agents)]
                for number in (numbers[game, agent], numbers[game, agent] + 1):
                    seed = random.Random(f"{self._plan.config.seed} {game} {number}")
                    yield Match(game, agent, seed.getrandbits(31), number)
                numbers[game, agent] += 2

    def _replay(self, matches: list[Match]) -> dict[Match, dict[str, Any]]:
        with Worker(self._plan.spec) as worker:
            return {match: _play(worker, match) for match in matches}

    def _difference(self, again: dict[Match, dict[str, Any]], *keys: str) -> str | None:
        for match, first in self._results.items():
            for key in keys:
                if first[key] != again[match][key]:
                    was, now = (_shown(result[key]) for result in (first, again[match]))
                    return f"{_describe(match)} gave {key} {was}, but {now}"
        return None


def _play(worker: Worker, match: Match) -> dict[str, Any]:
    try:
        return dict(worker.call("play", **asdict(match)))
    except RcpError as error:
        raise type(error)(f"{_describe(match)}: {error}") from None


def _describe(match: Match) -> str:
    return f"{match.agent!r} in {match.game!r} (match {match.number}, seed {match.seed})"


def _shown(value: object) -> str:
    return (value if isinstance(value, str) else json.dumps(value))[:100]


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)
