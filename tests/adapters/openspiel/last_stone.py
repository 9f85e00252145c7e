"""A user's game, written in Python. Whoever leaves a multiple of three stones wins."""

import pyspiel

KIND = pyspiel.GameType(
    short_name="last_stone",
    long_name="Take one or two stones, and win by taking the last",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.DETERMINISTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=False,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
)
INFO = pyspiel.GameInfo(
    num_distinct_actions=2,
    max_chance_outcomes=0,
    num_players=2,
    min_utility=-1,
    max_utility=1,
    utility_sum=0,
    max_game_length=7,
)


class Game(pyspiel.Game):
    def __init__(self, params=None):
        super().__init__(KIND, INFO, params or {})

    def new_initial_state(self):
        return State(self)


class State(pyspiel.State):
    def __init__(self, game):
        super().__init__(game)
        self.stones, self.mover = 7, 0

    def current_player(self):
        return self.mover if self.stones else pyspiel.PlayerId.TERMINAL

    def _legal_actions(self, player):
        return [0, 1][: self.stones]

    def _apply_action(self, action):
        self.stones -= action + 1
        self.mover = 1 - self.mover

    def is_terminal(self):
        return not self.stones

    def returns(self):
        return [0, 0] if self.stones else [1, -1] if self.mover else [-1, 1]


pyspiel.register_game(KIND, Game)
