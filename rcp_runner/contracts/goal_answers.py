"""Which pairs answer a goal, given an estimate of each pair's mean."""

import numpy as np

from rcp_runner.contracts.goal import Goal
from rcp_runner.stats.tallies import TIE, Floats, Mask, Tallies


def answer_mask(goal: Goal, tallies: Tallies, estimates: Floats, tie_breaks: Floats) -> Mask:
    """The pairs in the answer. One that is retired, or at minus infinity, is never among them."""
    known = tallies.active & (estimates > -np.inf)
    if goal.kind == "overall":
        return _best_overall(tallies, estimates, known, tie_breaks)
    levels = (estimates / TIE).round()
    if goal.kind == "beats":
        baselines = known & baseline_mask(goal, tallies)
        bar = np.full(len(tallies.games), np.inf)
        bar[tallies.game_of[baselines]] = levels[baselines]
        return known & (levels > bar[tallies.game_of])
    candidates = np.flatnonzero(known)
    order = np.lexsort((tie_breaks[candidates], levels[candidates], tallies.game_of[candidates]))
    ranked = candidates[order]
    games = tallies.game_of[ranked]
    place = games.searchsorted(games, "right") - np.arange(len(ranked))
    chosen = np.zeros(len(known), bool)
    chosen[ranked[place <= goal.places]] = True
    return chosen


def baseline_mask(goal: Goal, tallies: Tallies) -> Mask:
    """The baseline's pairs: none unless the goal has one."""
    number = -1 if goal.baseline is None else tallies.agents.get(goal.baseline, -1)
    mask: Mask = tallies.agent_of == number
    return mask


def means_over_games(tallies: Tallies, estimates: Floats, known: Mask) -> Floats:
    """Each agent's mean over the games, or minus infinity if none of its pairs is `known`.

    In a game where its own is not known, it counts as the average of those that are.
    """
    game, agent, values = tallies.game_of[known], tallies.agent_of[known], estimates[known]
    sizes = np.bincount(game)
    averages = np.bincount(game, values) / np.maximum(sizes, 1)
    leads = np.bincount(agent, values - averages[game], len(tallies.agents))
    means = (averages.sum() + leads) / max(np.count_nonzero(sizes), 1)
    return np.where(np.bincount(agent, minlength=len(tallies.agents)), means, -np.inf)


def _best_overall(tallies: Tallies, estimates: Floats, known: Mask, tie_breaks: Floats) -> Mask:
    if not known.any():
        return known
    levels = (means_over_games(tallies, estimates, known) / TIE).round()
    # No agent's number is above that of its first pair, so each has a tie-break of its own.
    pick = np.lexsort((tie_breaks[: len(levels)], levels)).item(-1)
    chosen: Mask = tallies.active & (tallies.agent_of == pick)
    return chosen
