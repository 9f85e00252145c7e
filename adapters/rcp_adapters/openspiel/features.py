"""What OpenSpiel declares about a game, for choosing games and for learning across them."""

import contextlib
from typing import Any

from rcp_adapters.openspiel import games


def features(game: Any) -> dict[str, float | bool | str]:
    kind = game.get_type()
    found = {
        "players": game.num_players(),
        "stochastic": games.is_stochastic(game),
        "hidden_information": games.is_hidden(game),
        "simultaneous": games.is_simultaneous(game),
        "running_rewards": games.pays_during_play(game),
        "utility": kind.utility.name.lower(),
        "actions": game.num_distinct_actions(),
        "chance_outcomes": game.max_chance_outcomes(),
        "max_length": game.max_game_length(),
    }
    # A game written in Python may leave its observations to an observer that it never defines.
    with contextlib.suppress(RuntimeError):
        if kind.provides_observation_tensor:
            found["observation_size"] = game.observation_tensor_size()
    return found
