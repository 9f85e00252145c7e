"""RCP, leaning towards cheap matches."""

from pydantic import Field

from rcp_runner.allocators.cost_aware import CostAware
from rcp_runner.allocators.rcp import Rcp
from rcp_runner.stats.tallies import Floats, Ints


class RcpCost(CostAware, Rcp):
    """Plays the pair with the highest regret change potential for its expected cost."""

    name = "rcp-cost"

    class Settings(Rcp.Settings):
        power: float = Field(0.5, ge=0, le=2)
        """The potential is divided by the cost raised to this power."""

    def scores(self, pairs: Ints) -> Floats:
        power: float = self.settings.power
        return super().scores(pairs) / self.costs.expected(pairs) ** power
