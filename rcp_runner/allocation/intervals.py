"""Confidence intervals for the mean of rewards in [0, 1]."""

from statistics import NormalDist

import numpy as np

from rcp_runner.allocation.tallies import Floats


def wilson(mean: Floats, count: Floats, alpha: float = 0.05) -> tuple[Floats, Floats]:
    """Wilson's score interval; (0, 1) where `count` is 0."""
    z = NormalDist().inv_cdf(1 - alpha / 2)
    centre = mean * count + z * z / 2
    spread = z * np.sqrt(mean * (1 - mean) * count + z * z / 4)
    return (centre - spread) / (count + z * z), (centre + spread) / (count + z * z)
