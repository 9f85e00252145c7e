"""Plays one agent against a fixed opponent, or two agents against each other."""

import random
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from pydantic import Field

import rcp_runner
from rcp_adapters.openspiel import games
from rcp_adapters.openspiel.agents import Bot, parse_agent
from rcp_runner import Adapter, Match, RcpError, Result, SetupError

# Small and quick, and chosen so that different agents win different games.
DEFAULT_GAMES = (
    "breakthrough(rows=6,columns=4)",
    "dots_and_boxes(num_rows=2,num_cols=3)",
    "hex(board_size=5)",
    "mancala",
    "misere(game=connect_four(rows=4,columns=8))",
    "misere(game=mancala())",
    "nim(is_misere=False)",
    "oware(num_houses_per_player=4,num_seeds_per_house=4)",
)
DEFAULT_AGENTS = (
    "mcts:simulations=10",
    "alphabeta:depth=4",
    "alphabeta:heuristic=mobility",
    "alphabeta:heuristic=-mobility",
    "alphabeta:heuristic=material",
    "alphabeta:heuristic=-material",
)


class OpenSpiel(Adapter):
    """OpenSpiel's turn-based games of perfect information. Needs no set-up."""

    name = "openspiel"
    match_timeout = 1800

    class Settings(rcp_runner.Settings):
        opponent: str = "mcts:simulations=20"
        """The agent in every other seat."""
        seat: int | None = Field(None, ge=0)
        """The agent's player number, from 0. By default it takes each seat in turn."""
        max_moves: int = Field(500, ge=1)
        """A match that reaches this many moves is a draw."""
        move_seconds: float | None = Field(None, gt=0)
        """The time for a move of each MCTS agent that names no number of simulations."""

    settings: Settings

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.timed = settings.move_seconds is not None
        self.repeatable = not self.timed
        self._tournament = False
        try:
            self._opponent = parse_agent(settings.opponent)
        except SetupError as error:
            raise SetupError(f"The setting 'opponent': {error}") from None

    def start_tournament(self) -> None:
        self._tournament = True

    def is_two_player(self, game: str) -> bool:
        return bool(games.load(game).num_players() == 2)

    def games(self) -> list[str]:
        return sorted({*games.suitable_names(), *DEFAULT_GAMES})

    def agents(self) -> list[str]:
        return [*DEFAULT_AGENTS, "alphabeta", "mcts", "random"]

    def default_games(self) -> tuple[str, ...]:
        return DEFAULT_GAMES

    def default_agents(self) -> tuple[str, ...]:
        return DEFAULT_AGENTS

    def check_game(self, game: str) -> None:
        games.check(game)

    def check_agent(self, agent: str) -> None:
        parse_agent(agent)

    def can_play(self, game: str, agent: str) -> bool:
        rules = games.load(game)
        if self._tournament:
            return parse_agent(agent).can_play(rules)
        has_seat = (self.settings.seat or 0) < rules.num_players()
        return has_seat and parse_agent(agent).can_play(rules) and self._opponent.can_play(rules)

    def play(self, match: Match) -> Result:
        game = games.load(match.game)
        seat = self.settings.seat
        if match.seat is not None:
            seat = (games.first_player(game) + match.seat) % 2
        elif seat is None:
            seat = match.number % game.num_players()
        rng = random.Random(match.seed)
        names = [match.opponent or self.settings.opponent] * game.num_players()
        names[seat] = match.agent
        # OpenSpiel's bots cannot be reseeded, so each match gets new ones.
        bots = [
            parse_agent(name).make(game, player, rng.getrandbits(31), self.settings.move_seconds)
            for player, name in enumerate(names)
        ]
        state = game.new_initial_state()
        moves = 0
        while not state.is_terminal() and moves < self.settings.max_moves:
            if state.is_chance_node():
                action = games.random_action(state, rng)
            else:
                player = state.current_player()
                action = _legal_move(bots[player], names[player], state)
                moves += 1
            for player, bot in enumerate(bots):
                if player != state.current_player():
                    bot.inform(state, action)
            state.apply_action(action)
        utility = state.player_return(seat) if state.is_terminal() else 0.0
        details = {"seat": seat, "moves": moves, "capped": not state.is_terminal()}
        return Result(games.reward(game, utility), details=details)

    def fingerprint(self) -> Mapping[str, Any]:
        return {
            **super().fingerprint(),
            "opponent": self._opponent.identity(),
            **self.versions(),
        }

    def agent_fingerprint(self, agent: str) -> str | None:
        return parse_agent(agent).source_digest()

    def versions(self) -> Mapping[str, str]:
        return {"open_spiel": version("open_spiel")}


def _legal_move(bot: Bot, name: str, state: Any) -> int:
    action = bot.step(state)
    # The engine does not check, and may crash or play on from a corrupt position.
    if action not in state.legal_actions():
        raise RcpError(f"{name} chose {action!r:.80}, which is not one of the legal actions.")
    return int(action)
