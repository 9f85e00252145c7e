"""Intervals for a mean reward that stay valid however matches are chosen and whenever play stops.

`evidence` is the logarithm of one over the chance of error that the interval is allowed.
"""

import math


def pac_interval(mean: float, count: float, evidence: float) -> tuple[float, float]:
    """Equations 8 to 10 of the RCP paper. The caller shares the error among rounds."""
    radius = math.sqrt((evidence + math.log(2)) / (2 * count)) if count else 1.0
    return max(mean - radius, 0.0), min(mean + radius, 1.0)


def mixture_interval(mean: float, count: float, evidence: float) -> tuple[float, float]:
    """The means that a Jeffreys mixture of likelihoods does not beat by `evidence`.

    The error is that of ever missing the true mean, at any count.
    """
    wins, losses = mean * count, (1 - mean) * count
    log_mixture = math.lgamma(wins + 0.5) + math.lgamma(losses + 0.5) - math.lgamma(count + 1)
    level = evidence - log_mixture + math.log(math.pi)
    return 1 - _highest_mean(losses, wins, level), _highest_mean(wins, losses, level)


def _highest_mean(wins: float, losses: float, level: float) -> float:
    """The largest mean whose log likelihood is at least `-level`."""
    if losses < 1e-9:
        return 1.0
    # The equation is convex in the log odds, so Newton's steps from above never cut into the
    # interval, wherever they stop.
    log_odds, step = level / losses, math.inf
    while True:
        log_mean = -math.log1p(math.exp(-log_odds))
        mean = math.exp(log_mean)
        if step < 1e-6:
            return mean
        excess = losses * (log_odds - log_mean) - wins * log_mean - level
        step = excess / (losses * mean - wins * (1 - mean))
        log_odds -= step
