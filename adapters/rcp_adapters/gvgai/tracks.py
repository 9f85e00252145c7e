"""What differs between GVGAI's single-player and two-player tracks."""

from collections.abc import Mapping
from dataclasses import dataclass

TIMER = "tools.ElapsedCpuTimer"


@dataclass(frozen=True)
class Track:
    players: int
    game_list: str
    agent_base: str
    constructor: tuple[str, ...]
    """The types that an agent's constructor takes."""
    samples: Mapping[str, str]
    """The classes of GVGAI's own agents by short name, the fast ones first."""


def _samples(package: str, **places: str) -> dict[str, str]:
    return {name: f"tracks.{package}.{place}.Agent" for name, place in places.items()}


SINGLE_PLAYER = Track(
    players=1,
    game_list="examples/all_games_sp.csv",
    agent_base="core.player.AbstractPlayer",
    constructor=("core.game.StateObservation", TIMER),
    samples=_samples(
        "singlePlayer",
        doNothing="simple.doNothing",
        simpleRandom="simple.simpleRandom",
        sampleonesteplookahead="simple.sampleonesteplookahead",
        sampleRandom="simple.sampleRandom",
        greedyTreeSearch="simple.greedyTreeSearch",
        olets="advanced.olets",
        sampleMCTS="advanced.sampleMCTS",
        sampleRHEA="advanced.sampleRHEA",
        sampleRS="advanced.sampleRS",
        sampleGA="deprecated.sampleGA",
        deprecatedMCTS="deprecated.sampleMCTS",
    ),
)
TWO_PLAYER = Track(
    players=2,
    game_list="examples/all_games_2p.csv",
    agent_base="core.player.AbstractMultiPlayer",
    constructor=("core.game.StateObservationMulti", TIMER, "int"),
    samples=_samples(
        "multiPlayer",
        doNothing="simple.doNothing",
        sampleRandom="simple.sampleRandom",
        sampleOneStepLookAhead="simple.sampleOneStepLookAhead",
        sampleMCTS="advanced.sampleMCTS",
        sampleRHEA="advanced.sampleRHEA",
        sampleRS="advanced.sampleRS",
        sampleGA="deprecated.sampleGA",
        deprecatedMCTS="deprecated.sampleMCTS",
    ),
)
