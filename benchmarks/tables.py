"""The tables that the benchmarks replay."""

import numpy as np

from rcp_runner.replay.recording import Recording, read_recording
from rcp_runner.tables.options import TableOptions


def real_table(data, name):
    # A few of the GVGAI means are below 0.
    return read_recording(data / f"{name}.csv", TableOptions(clip=True))


def table_of(means):
    """Wins and losses with these chances, given as games by agents."""
    return Recording(
        (f"game {game}", f"agent {agent}", float(mean), None, None)
        for (game, agent), mean in np.ndenumerate(means)
    )


def independent_means(games, agents, seed):
    """A table in which one game says nothing about another."""
    return table_of(np.random.default_rng(seed).random((games, agents)))


def awkward_means(seed, games=60, agents=8):
    """Tables of games by agents that are unlike what the model expects, by name."""
    rng, shape = np.random.default_rng(seed), (games, agents)
    specialist = np.eye(agents)[rng.integers(agents, size=games)]
    usual = np.linspace(0.2, 0.7, agents) + rng.normal(0, 0.03, shape)
    means = {
        "independent": rng.random(shape),
        "all close": rng.normal(0.5, 0.04, shape),
        "near 0 or 1": rng.beta(0.3, 0.3, shape),
        "one specialist a game": 0.1 + 0.6 * specialist,
        "rare upsets": np.where(specialist * (rng.random((games, 1)) < 0.15), 0.95, usual),
        "half the games level": np.where(rng.random((games, 1)) < 0.5, 0.5, rng.random(shape)),
    }
    return {name: table.clip(0, 1) for name, table in means.items()}
