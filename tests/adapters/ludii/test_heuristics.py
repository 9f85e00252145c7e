"""Each name must give Alpha-Beta exactly the term and the weight that it says."""

import json
import subprocess
import sys

from tests.adapters.jvm.support import engine, quick_java

DESCRIBE = """
import json
from rcp_adapters.ludii.adapter import Ludii, LudiiSettings

ludii = Ludii(LudiiSettings(heap_mb=256))
game, found = ludii._games.get("Kalah"), {}
for name in ludii.default_agents():
    agent = ludii._agents.create(name)
    agent.initAI(game, 1)
    terms = agent.heuristicValueFunction().heuristicTerms()
    found[name] = [[term.getClass().getSimpleName(), float(term.weight())] for term in terms]
print(json.dumps([found, list(ludii._ludii["utils.AIUtils"].allHeuristicNames())]))
"""


def test_the_heuristics_are_those_that_ludii_names():
    engine("LUDII_JAR")
    printed = subprocess.check_output([sys.executable, "-c", DESCRIBE], env=quick_java())
    found, ludii_names = json.loads(printed)
    # The rest need the number of a region or a player.
    plain = [name for name in ludii_names if "RegionProximity" not in name]
    plain = [name for name in plain if "RegionsProximity" not in name]
    assert found == {name: [[name[:-3], {"Pos": 1, "Neg": -1}[name[-3:]]]] for name in plain}
