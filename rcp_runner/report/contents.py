"""All that a report shows, read from the campaign once."""

from dataclasses import dataclass
from pathlib import Path

from rcp_runner.analysis.agents import AgentResult
from rcp_runner.analysis.history import Point, regret_history
from rcp_runner.analysis.portfolio import Gain, portfolio_gain
from rcp_runner.analysis.standings import Standing
from rcp_runner.analysis.status import Status, read_status
from rcp_runner.report.methods import describe_methods
from rcp_runner.store.reader import CampaignReader


@dataclass(frozen=True)
class Contents:
    status: Status
    agents: list[AgentResult]
    gain: Gain | None
    history: list[Point]
    methods: str

    @property
    def agent_numbers(self) -> dict[str, int]:
        """Each agent's column in the heat maps."""
        return {agent.agent: number for number, agent in enumerate(self.agents)}

    @property
    def games_by_winner(self) -> list[Standing]:
        """The heat maps' rows. This order shows each agent's games as one block."""
        numbers = self.agent_numbers
        return sorted(
            self.status.standings,
            key=lambda s: (
                (numbers[s.best.agent], -(s.best.mean or 0)) if s.best else (len(numbers),)
            ),
        )

    @property
    def most_matches(self) -> int:
        """The top of the scale of matches, which is logarithmic and so must lie above 1."""
        return max([2, *(pair.matches for pair in self.status.pairs)])


def read_contents(folder: Path) -> Contents:
    status = read_status(folder)
    with CampaignReader(folder) as reader:
        history, methods = regret_history(reader, status), describe_methods(reader, status)
    agents = sorted(status.agents, key=lambda agent: -agent.games_won)
    return Contents(status, agents, portfolio_gain(status), history, methods)
