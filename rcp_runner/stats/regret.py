"""How much reward recommendations are expected to leave behind."""

from collections.abc import Mapping

import numpy as np

from rcp_runner.stats.model.posterior import Posterior, batches, fit, one_thread
from rcp_runner.stats.model.priors import CELLS
from rcp_runner.stats.tallies import Floats, Tallies

# Draws are shared among the pairs. In a large campaign, the games' errors average out.
_TOTAL_DRAWS, _FEWEST_DRAWS, _MOST_DRAWS = 200_000, 20, 4000
_EXTREMES_TOGETHER = 1.3
_EDGES = np.sin(np.linspace(0, np.pi / 2, CELLS + 1)) ** 2


def estimate_regret(tallies: Tallies, picks: Mapping[str, str]) -> dict[str, float]:
    """Each game's expected simple regret: its best mean less that of the recommended agent.

    Games with no active pair are left out. One with no recommendation yet counts as if its agent
    were picked at random.
    """
    if not tallies.active_pairs:
        return {}
    recommended = np.zeros(len(tallies.pairs), bool)
    recommended[[tallies.numbers[pair] for pair in picks.items()]] = True
    draws = min(max(_TOTAL_DRAWS // tallies.active_pairs, _FEWEST_DRAWS), _MOST_DRAWS)
    rng = np.random.default_rng(0)
    names = list(tallies.games)
    regrets: dict[str, float] = {}
    with one_thread():
        model = fit(tallies)
        for games in batches(tallies):
            posterior = model.posterior(tallies, games)
            evidence, starts = posterior.evidence, posterior.evidence.starts
            means = _draw_means(posterior, draws, rng)
            gaps = (np.maximum.reduceat(means, starts)[evidence.game] - means).mean(axis=1)
            picked = recommended[evidence.pairs]
            picked |= ~np.logical_or.reduceat(picked, starts)[evidence.game]
            regret = np.bincount(evidence.game, gaps * picked) / np.bincount(evidence.game, picked)
            regrets.update(zip((names[game] for game in games), regret.tolist(), strict=True))
    return regrets


def _draw_means(posterior: Posterior, draws: int, rng: np.random.Generator) -> Floats:
    """Joint draws of the true means, a row for each pair.

    Each row follows its pair's posterior, in an order taken from the factor model. Like agents
    thus rise and fall together; drawn apart, they would overstate the best of them.
    """
    evidence, prediction = posterior.evidence, posterior.prediction
    pairs, factors = prediction.loadings.shape
    roots = np.linalg.cholesky(prediction.trait_covariance[evidence.starts])
    traits = roots @ rng.standard_normal((len(roots), factors, draws))
    normal = np.einsum("pf,pfd->pd", prediction.loadings, traits[evidence.game])
    normal *= np.sqrt(prediction.reliance.clip(0) / prediction.residual)[:, None]
    normal += rng.standard_normal((pairs, draws))
    # Near 0 and 1, surprises come together: a game that beats one agent outright may beat all.
    extremity = _EXTREMES_TOGETHER * (1 - 2 * posterior.mean) ** 4
    normal += extremity[:, None] * rng.standard_normal((len(roots), draws))[evidence.game]

    # Offsetting each row's distribution function lets one interpolation invert them all.
    offsets = 2 * np.arange(pairs)[:, None]
    below = np.pad(posterior.mass.cumsum(axis=1), ((0, 0), (1, 0))) + offsets
    quantiles = (np.arange(draws) + rng.random((pairs, draws))) / draws + offsets
    ascending = np.interp(quantiles, below.ravel(), np.tile(_EDGES, pairs))
    ascending -= posterior.grid_mean[:, None]
    ascending = posterior.mean[:, None] + ascending * posterior.scale[:, None]
    means = np.empty((pairs, draws))
    np.put_along_axis(means, normal.argsort(axis=1), ascending, axis=1)
    return means
