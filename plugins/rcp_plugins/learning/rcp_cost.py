"""RCP, leaning towards cheap matches."""

from typing import Any

from pydantic import Field

from rcp_runner.allocation.costs import CostModel
from rcp_runner.allocation.rcp import Rcp
from rcp_runner.allocation.tallies import Floats, Ints


class RcpCost(Rcp):
    """Plays the pair with the highest regret change potential for its expected cost."""

    name = "rcp-cost"

    class Settings(Rcp.Settings):
        power: float = Field(0.5, ge=0, le=2)
        """The potential is divided by the cost raised to this power."""

    def __init__(self, settings: Any, seed: int | None = None, budget: int | None = None) -> None:
        super().__init__(settings, seed, budget)
        self._costs = CostModel(self.tallies)

    def choose(self) -> int:
        if self._costs.refit():
            self.rescore_all()
        return super().choose()

    def scores(self, pairs: Ints) -> Floats:
        power: float = self.settings.power
        return super().scores(pairs) / self._costs.expected(pairs) ** power
