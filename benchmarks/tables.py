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
