"""Fingerprints: the values that fix what a campaign's results mean."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from rcp_runner.contracts.adapter import Adapter

_GAME, _AGENT = "game ", "agent "


def take(adapter: Adapter, games: Iterable[str], agents: Iterable[str]) -> dict[str, Any]:
    """The adapter's fingerprint, with a digest of each of these games and agents that has one."""
    digests = {_GAME + game: adapter.game_fingerprint(game) for game in games}
    digests |= {_AGENT + agent: adapter.agent_fingerprint(agent) for agent in agents}
    values = {**adapter.fingerprint(), **{key: text for key, text in digests.items() if text}}
    return dict(json.loads(json.dumps(values, default=str)))


def retake(adapter: Adapter, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """A fingerprint that covers the same games and agents as `earlier`."""
    games = [key.removeprefix(_GAME) for key in earlier if key.startswith(_GAME)]
    agents = [key.removeprefix(_AGENT) for key in earlier if key.startswith(_AGENT)]
    return take(adapter, games, agents)


def covering(
    fingerprint: Mapping[str, Any], games: Iterable[str], agents: Iterable[str]
) -> dict[str, Any]:
    """The fingerprint without the digests of any other games and agents."""
    wanted = {_GAME + game for game in games} | {_AGENT + agent for agent in agents}
    return {
        key: value
        for key, value in fingerprint.items()
        if key in wanted or not key.startswith((_GAME, _AGENT))
    }


def differences(expected: Mapping[str, Any], found: Mapping[str, Any]) -> str:
    """Name the values that differ, if any. A key that only one side has is an addition."""
    return "; ".join(
        f"{key} was {expected[key]!r} and is now {found[key]!r}"
        for key in expected
        if key in found and found[key] != expected[key]
    )
