"""Writes side information to a campaign, and keeps a running allocator's view of it current."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping
from typing import Any

from rcp_runner.stats.side import Feature, SideInformation
from rcp_runner.store import side
from rcp_runner.store.writer import Store


def keep_copies(store: Store, copies: side.Copies) -> None:
    if copies != side.read_copies(store):
        _set(store, side.FEATURES_FILE_KEY, copies.features and side.packed(copies.features))
        _set(store, side.EARLIER_KEY, list(map(side.packed, copies.earlier)))


def forget_features(store: Store, games: Iterable[str]) -> None:
    """Have the adapter asked about these games again."""
    for game in games:
        _set(store, side.GAME_PREFIX + game, None)


class FeatureKeeper:
    """Takes games' features from the survey, for the campaign and its allocator's `live` view."""

    def __init__(self, store: Store, live: SideInformation, *, has_features: bool) -> None:
        self._store, self._has_features = store, has_features
        self._live = live
        self._asked = set(side.adapter_features(store))
        self._names: dict[str, list[str]] = {}

    def lacks(self, game: str) -> bool:
        return self._has_features and game not in self._asked

    def add(self, game: str, features: Mapping[str, Feature]) -> None:
        """Empty `features` note that the game has none to give."""
        key = hashlib.sha256(json.dumps(list(features)).encode()).hexdigest()[:12]
        if key not in self._names:
            self._names[key] = list(features)
            self._store.set_meta(side.NAMES_PREFIX + key, list(features))
        values = list(features.values())
        _set(self._store, side.GAME_PREFIX + game, {"names": key, "values": values})
        self._asked.add(game)
        if features:
            live = self._live.features
            live[game] = {**dict(zip(self._names[key], values, strict=True)), **live.get(game, {})}


def _set(store: Store, key: str, value: Any) -> None:
    store.set_meta(key, value)
    store.set_meta(side.DIGEST_KEY, uuid.uuid4().hex)
