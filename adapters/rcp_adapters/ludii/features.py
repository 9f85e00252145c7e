"""What a compiled game says of itself."""

import math
from typing import Any

from rcp_adapters.jvm.machine import Loader
from rcp_adapters.ludii.games import parts_of


def features_of(ludii: Loader, game: Any) -> dict[str, float | bool]:
    """A few under plain names, then the concepts that need no play, under Ludii's names."""
    parts = parts_of(game)
    features: dict[str, float | bool] = {
        "players": int(game.players().count()),
        "stochastic": any(part.isStochasticGame() for part in parts),
        "hidden_information": any(part.hiddenInformation() for part in parts),
        "simultaneous": any(part.isSimultaneousMoveGame() for part in parts),
    }
    flags = game.booleanConcepts()
    numbers = {int(key): str(text) for key, text in game.nonBooleanConcepts().items()}
    for concept in ludii["other.concept.Concept"].values():
        if concept.computationType().name() != "Compilation":
            continue
        if concept.dataType().name() == "BooleanData":
            features[str(concept.name())] = bool(flags.get(concept.id()))
        elif math.isfinite(number := _number(numbers.get(concept.id(), ""))):
            features[str(concept.name())] = number
    return features


def _number(text: str) -> float:
    """An average over no sites is written as the locale's sign for it."""
    try:
        return float(text)
    except ValueError:
        return math.nan
