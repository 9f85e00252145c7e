"""Loads the games that our agents can play fairly, and refuses the rest."""

import contextlib
import multiprocessing
import random
import re
from functools import cache
from typing import Any

from rcp_runner import SetupError, unknown_name

_TRIAL_MOVES = 500


def suitable_names() -> list[str]:
    """The games that can be played without giving parameters."""
    return [name for name, kind in _types().items() if kind.default_loadable and not _flaw(kind)]


def check(name: str) -> None:
    """Refuse a game that cannot be used, even one that crashes the engine."""

    def try_loading() -> None:
        with contextlib.suppress(SetupError):
            load(name)

    trial = multiprocessing.get_context("fork").Process(target=try_loading)
    _types()  # Imports the engine once, rather than in each child.
    trial.start()
    trial.join()
    if (trial.exitcode or 0) < 0:
        raise SetupError(f"The game {name!r} crashes OpenSpiel. Check its parameters.")
    load(name)


@cache
def load(name: str) -> Any:
    """The `pyspiel.Game` called `name`, which may hold parameters: `hex(board_size=5)`."""
    import pyspiel

    compact = re.sub(r"\s*([(),=])\s*", r"\1", name.strip())
    # The engine ignores what it cannot parse: it takes hex(5) for the default board.
    if not re.fullmatch(r"[^(),=]+(\(.*\))?", compact) or not all(
        "=" in piece for piece in re.split(r"[(),]", compact)[1:] if piece
    ):
        raise SetupError(f"Game {name!r}: write NAME or NAME(KEY=VALUE,KEY=VALUE).")
    try:
        _check_names(pyspiel.game_parameters_from_string(compact))
        game = pyspiel.load_game(compact)
        flaw = _flaw(game.get_type()) or _flaw_in_trial(game)
    except SetupError:
        raise
    except (RuntimeError, ValueError, IndexError, MemoryError) as error:
        cause = " ".join(str(error).split())
        raise SetupError(f"OpenSpiel cannot load {name!r}: {cause:.300}") from None
    if flaw:
        raise SetupError(
            f"The game {name!r} cannot be used: {flaw}. "
            "`rcp-run list games --framework openspiel` shows games that can."
        )
    return game


def random_action(state: Any, rng: random.Random) -> int:
    """A chance outcome by its probability, or any legal move."""
    if state.is_chance_node():
        actions, probabilities = zip(*state.chance_outcomes(), strict=True)
        return int(rng.choices(actions, probabilities)[0])
    return int(rng.choice(state.legal_actions()))


def first_player(game: Any) -> int:
    """Who moves first, which in chess is player 1. Where chance decides that, either will do."""
    state, rng = game.new_initial_state(), random.Random(0)
    while state.is_chance_node():
        state.apply_action(random_action(state, rng))
    return max(int(state.current_player()), 0)


def reward(game: Any, utility: float) -> float:
    """Scale a player's return, so that the worst is 0 and the best is 1."""
    low, high = game.min_utility(), game.max_utility()
    if game.get_type().short_name == "maedn":
        # It declares -3 to 3 whatever the number of players. Each loser pays the winner 1.
        low, high = -1, game.num_players() - 1
    return float((utility - low) / (high - low))


@cache
def _types() -> dict[str, Any]:
    import pyspiel

    return {kind.short_name: kind for kind in pyspiel.registered_games()}


def _check_names(parameters: dict[str, Any]) -> None:
    name = parameters["name"]
    if name not in _types():
        raise unknown_name("game", name, _types())
    known = _types()[name].parameter_specification
    for key, value in parameters.items():
        if key != "name" and key not in known:
            raise unknown_name(f"{name} parameter", key, known)
        if isinstance(value, dict):
            _check_names(value)


def _flaw(kind: Any) -> str | None:
    if kind.dynamics.name != "SEQUENTIAL":
        return "its players do not take turns"
    # MCTSBot accepts these games, and searches them while looking at the hidden cards.
    if kind.information.name != "PERFECT_INFORMATION":
        return "it has hidden information, which the search agents would see"
    if kind.reward_model.name != "TERMINAL":
        return "it pays rewards during play, rather than at the end"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "its chance events cannot be seeded"
    return None


def _flaw_in_trial(game: Any) -> str | None:
    """Senseless parameters often load, and then crash the native search."""
    state, rng = game.new_initial_state(), random.Random(0)
    if state.is_terminal():
        return "with these parameters it is over before the first move"
    for _ in range(_TRIAL_MOVES):
        if not state.legal_actions():
            return "with these parameters it reaches a position that has no move and no result"
        state.apply_action(random_action(state, rng))
        if state.is_terminal():
            break
    return None
