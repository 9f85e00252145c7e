"""The spread of each pair's rewards."""

import numpy as np

from rcp_runner import Floats, Ints, Tallies


def squared_deviations(tallies: Tallies, pairs: Ints) -> Floats:
    return np.maximum(tallies.squares[pairs] - tallies.total[pairs] * tallies.mean[pairs], 0)


def sample_variance(tallies: Tallies, pairs: Ints) -> Floats:
    """0 for a pair with fewer than two results."""
    return squared_deviations(tallies, pairs) / np.maximum(tallies.count[pairs] - 1, 1)
