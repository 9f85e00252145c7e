"""The question that a campaign asks."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from rcp_runner.support.errors import SetupError, unknown_name
from rcp_runner.support.wording import counted, some_of

GoalKind = Literal["best", "top", "beats", "overall"]
GOAL_KINDS: tuple[GoalKind, ...] = get_args(GoalKind)

_FORMS = "best, top:K, beats:AGENT or overall"
_MOST_DIGITS = 9


@dataclass(frozen=True)
class Goal:
    """`str` gives the text that `parse_goal` reads."""

    kind: GoalKind = "best"
    places: int = 1
    """For `top`: how many agents a game's answer has."""
    baseline: str | None = None
    """For `beats`: the agent that the others are measured against."""

    def __str__(self) -> str:
        argument = {"top": self.places, "beats": self.baseline}.get(self.kind)
        return self.kind if argument is None else f"{self.kind}:{argument}"

    def in_words(self) -> str:
        """What the answer is, as a phrase."""
        return {
            "best": "each game's best agent",
            "top": f"each game's best {counted(self.places, 'agent')}",
            "beats": f"the agents that are better than {self.baseline} in each game",
            "overall": "the agent with the highest mean over the games",
        }[self.kind]

    def check(self, pairs: Mapping[str, Collection[str]]) -> None:
        """Raise SetupError unless this can be asked of these games, each with its agents."""
        agents = {agent for of_game in pairs.values() for agent in of_game}
        if not agents:
            return
        if self.places > len(agents):
            raise SetupError(
                f"The goal {self} asks for more than the {counted(len(agents), 'agent')} that "
                "can play. Lower the number, or add agents."
            )
        if self.baseline is None:
            return
        if self.baseline not in agents:
            raise SetupError(
                f"The baseline of the goal {self} must be one of the agents. "
                f"{unknown_name('agent', self.baseline, agents)}"
            )
        if len(agents) == 1:
            raise SetupError(f"The goal {self} needs another agent to compare with. Add one.")
        without = [game for game, names in pairs.items() if names and self.baseline not in names]
        if without:
            raise SetupError(
                f"The baseline {self.baseline} cannot play {counted(len(without), 'game')}: "
                f"{some_of(without)}. Leave them out, or choose another baseline."
            )


def parse_goal(text: str | Goal) -> Goal:
    """Read `best`, `top:3`, `overall` or `beats:AGENT`. The agent's name may hold colons."""
    if isinstance(text, Goal):
        return text
    kind, colon, argument = (part.strip() for part in str(text).partition(":"))
    match kind.lower():
        case "best" if not colon:
            return Goal("best")
        case "overall" if not colon:
            return Goal("overall")
        case "top" if argument.isdecimal() and len(argument) <= _MOST_DIGITS and int(argument):
            return Goal("top", places=int(argument))
        case "top":
            raise SetupError(f"The goal {text!r} needs a number of agents from 1 up, as in top:3.")
        case "beats" if argument:
            return Goal("beats", baseline=argument)
        case "beats":
            raise SetupError(f"The goal {text!r} needs the agent to beat, as in beats:UCT.")
    raise SetupError(f"Unknown goal {text!r}. Write {_FORMS}.")
