"""How far to doubt results that may tell of the first seeds and levels, and not of the agents.

Every agent's k-th match in a game has the same seed, level and seat. If all of them win level 0,
a thousand pairs' first matches are one observation, not a thousand. A *common opening* is a run of
first matches that could have ended alike for every pair, as far as their sums can tell. A game's
*doubt* is the chance that its results mislead in that way, so that pooling them is unsound.
"""

from typing import NamedTuple

import numpy as np

from rcp_runner.stats.model.evidence import Evidence
from rcp_runner.stats.tallies import Floats, Ints

LONGEST_OPENING = 3
_ROUNDS = np.arange(1, LONGEST_OPENING + 1)[:, None]
_ROUNDING = 1e-6
# Doubt is the opening's share of the matches to this power, so it fades as other matches come.
_FADING = 3
NEGLIGIBLE_DOUBT = 0.002


class Openings(NamedTuple):
    campaign_doubt: float
    """From an opening that is common to the pairs of all games."""
    prevalence: float
    """The share of games that look suspect, beyond those that would by chance."""

    def doubt(self, evidence: Evidence) -> Floats:
        """For each game."""
        if self.prevalence < NEGLIGIBLE_DOUBT:
            return np.full(len(evidence.starts), self.campaign_doubt)
        own = self.prevalence * _suspicion(evidence, evidence.starts, evidence.game)
        return np.maximum(own, self.campaign_doubt)


def fit_openings(evidence: Evidence) -> Openings:
    as_one_game = _suspicion(evidence, np.zeros(1, np.intp), np.zeros_like(evidence.game))
    suspicion = _suspicion(evidence, evidence.starts, evidence.game)
    played = np.add.reduceat(evidence.count > 0, evidence.starts)
    # That many fair coins fall alike this often.
    by_chance = 0.5 ** np.maximum(played - 1, 0)
    excess = (suspicion - by_chance)[played > 0].sum() / ((1 - by_chance).sum() + 1)
    return Openings(campaign_doubt=as_one_game.item(), prevalence=max(float(excess), 0.0))


def _suspicion(evidence: Evidence, starts: Ints, group: Ints) -> Floats:
    """For each group of pairs, from 0 with no common opening to 1 with nothing else.

    The first k rewards can add up alike for all pairs that have k matches only if the least that
    any of them has won, and the least that any has lost, add up to k or more.
    """
    count = evidence.count
    won = count * evidence.mean
    reached = count >= _ROUNDS  # Rounds by pairs.
    least_won = np.minimum.reduceat(np.where(reached, won, np.inf), starts, axis=1)
    least_lost = np.minimum.reduceat(np.where(reached, count - won, np.inf), starts, axis=1)
    length = np.logical_and.accumulate(least_won + least_lost >= _ROUNDS - _ROUNDING).sum(axis=0)
    in_opening = np.add.reduceat(np.minimum(count, length[group]), starts)
    suspicion: Floats = (in_opening / np.maximum(np.add.reduceat(count, starts), 1)) ** _FADING
    return suspicion
