"""Fingerprints: the values that fix what a campaign's results mean.

A fingerprint holds the adapter's own values, a digest for each game and agent that has one, and
each game's scoring revision unless that is 0.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from rcp_runner.contracts.adapter import Adapter

GAME, AGENT, SCORING = "game ", "agent ", "the scoring revision of "

Fingerprint = dict[str, Any]


def take(adapter: Adapter, games: Collection[str], agents: Iterable[str]) -> Fingerprint:
    values = {GAME + game: adapter.game_fingerprint(game) for game in games}
    values |= {AGENT + agent: adapter.agent_fingerprint(agent) for agent in agents}
    revisions = {SCORING + game: int(adapter.scoring_revision(game)) for game in games}
    present = {key: value for key, value in (values | revisions).items() if value}
    return as_stored({**adapter.fingerprint(), **present})


def as_stored(values: Mapping[str, Any]) -> Fingerprint:
    return dict(json.loads(json.dumps(values, default=str)))


def names_in(fingerprint: Mapping[str, Any], prefix: str) -> list[str]:
    """The names that have a value of one kind: `GAME`, `AGENT` or `SCORING`."""
    return [key.removeprefix(prefix) for key in fingerprint if key.startswith(prefix)]


def covering(
    fingerprint: Mapping[str, Any], games: Collection[str] = (), agents: Iterable[str] = ()
) -> Fingerprint:
    """The fingerprint without the values of any other games and agents."""
    wanted = {prefix + game for game in games for prefix in (GAME, SCORING)}
    wanted |= {AGENT + agent for agent in agents}
    return {
        key: value
        for key, value in fingerprint.items()
        if key in wanted or not key.startswith((GAME, AGENT, SCORING))
    }


def with_revisions(fingerprint: Mapping[str, Any], games: Iterable[str]) -> Fingerprint:
    """Spells out the revisions of 0, which would otherwise pass for unknown."""
    return {SCORING + game: 0 for game in games} | dict(fingerprint)


def differences(expected: Mapping[str, Any], found: Mapping[str, Any]) -> str:
    """Name the values that differ, if any. A key that only one side has is an addition."""
    return "; ".join(
        f"{key} was {expected[key]!r} and is now {found[key]!r}"
        for key in expected
        if key in found and found[key] != expected[key]
    )


def reunite(
    then: Mapping[str, Any],
    now: Mapping[str, Any],
    *,
    voided: Collection[tuple[str, str]],
    played_games: Iterable[str],
) -> tuple[Fingerprint, str]:
    """The fingerprint once the matches of the `voided` games and agents are back, and any conflict.

    Their digests come back with them, since a run without them will have forgotten those.
    """
    games, agents = {game for game, _ in voided}, {agent for _, agent in voided}
    theirs = covering(then, games, agents)
    conflict = differences(with_revisions(theirs, games), with_revisions(now, played_games))
    merged = theirs | dict(now)
    for game in games:
        if SCORING + game not in theirs:
            merged.pop(SCORING + game, None)
    return merged, conflict
