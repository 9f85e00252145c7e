"""Joint draws of the pairs' true means, from which every chance and regret is worked out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rcp_runner.stats.model.posterior import Posterior, batches, fit, one_thread
from rcp_runner.stats.model.priors import CELLS
from rcp_runner.stats.side import SideInformation
from rcp_runner.stats.tallies import Floats, Ints, Tallies

_TOTAL_DRAWS, _FEWEST_DRAWS, _MOST_DRAWS = 200_000, 300, 4000
_EXTREMES_TOGETHER = 1.3
_EDGES = np.sin(np.linspace(0, np.pi / 2, CELLS + 1)) ** 2


class Draws(NamedTuple):
    """The active pairs of one batch of games, game after game."""

    pairs: Ints
    game: Ints
    """Each pair's game, counted from 0 within the batch."""
    starts: Ints
    """Each game's first row."""
    mean: Floats
    """Each pair's posterior mean."""
    samples: Floats
    """Pairs by draws. A column, taken through all batches, is one draw of the whole campaign."""


def draw_means(tallies: Tallies, side: SideInformation | None = None) -> Iterator[Draws]:
    """Draws for every game that has an active pair. The same tallies give the same draws."""
    if not tallies.active_pairs:
        return
    draws = min(max(_TOTAL_DRAWS // tallies.active_pairs, _FEWEST_DRAWS), _MOST_DRAWS)
    rng = np.random.default_rng(0)
    with one_thread():
        model = fit(tallies)
    for games in batches(tallies):
        with one_thread():
            posterior = model.posterior(tallies, games)
            samples = _draw_means(posterior, draws, rng)
        evidence = posterior.evidence
        yield Draws(evidence.pairs, evidence.game, evidence.starts, posterior.mean, samples)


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
