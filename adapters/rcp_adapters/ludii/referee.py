"""Plays one Ludii trial and scores it."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from rcp_adapters.jvm.machine import Loader, implement, java
from rcp_adapters.jvm.traces import TraceWatch
from rcp_adapters.ludii.searches import seated
from rcp_runner import RcpError, Result

_NO_LIMIT = -1


class Referee:
    def __init__(self, ludii: Loader) -> None:
        self._ludii = ludii
        self._traces = TraceWatch()

    def start(self, game: Any, seed: int, max_turns: int, max_moves: int) -> Any:
        """A context at the start of `game`. The seed fixes the dice, but not the agents."""
        parts = [part.getGame() for part in game.instances()] if game.hasSubgames() else []
        for each in (game, *parts):
            each.setMaxTurns(max_turns)
            each.setMaxMoveLimit(max_moves)
        context = self._ludii["other.context.Context"](game, self._ludii["other.trial.Trial"](game))
        state = self._ludii["org.apache.commons.rng.core.RandomProviderDefaultState"]
        context.rng().restoreState(state(seed.to_bytes(8, "little")))
        game.start(context)
        return context

    def play(
        self, game: Any, context: Any, agents: Sequence[Any], seconds: float, *, check_moves: bool
    ) -> float:
        """Play to the end, `agents[0]` in seat 1. Returns the seconds that the moves took."""
        by_seat = java("java.util.ArrayList")([None, *agents])
        limits = [seconds] * by_seat.size()
        illegal: list[str] = []
        report = implement(
            self._ludii["other.model.Model$MoveMessageCallback"], call=illegal.append
        )
        trial, moving = context.trial(), 0.0
        self._traces.take()
        with ExitStack() as stack:
            for seat, agent in enumerate(agents, 1):
                stack.enter_context(seated(self._ludii, agent, game, seat))
            while not trial.over():
                before = time.perf_counter()
                try:
                    # No iteration or depth limit, no least time; blocking, in this thread.
                    context.model().startNewStep(
                        *(context, by_seat, limits, _NO_LIMIT, _NO_LIMIT, 0.0, True, False, False),
                        *(None, None, check_moves, report),
                    )
                finally:
                    self._raise_swallowed()  # It is the cause of whatever else the step threw.
                moving += time.perf_counter() - before
                if illegal:
                    raise RcpError(f"An agent chose an illegal move. {illegal[0].strip()}")
        self._raise_swallowed()
        return moving

    def result(self, context: Any, seat: int, moving: float) -> Result:
        """The finished trial, as it went for the agent that began in `seat`."""
        utilities, trial = self._ludii["other.RankUtils"].utilities(context), context.trial()
        # Ranks belong to colours, and under a swap rule agents exchange those.
        colours = range(1, len(utilities))
        colour = next(each for each in colours if context.state().playerToAgent(each) == seat)
        details = {
            "seat": seat,
            "moves": int(trial.numMoves() - trial.numInitialPlacementMoves()),
            "end": str(trial.status().endType()),
            "moving_seconds": round(moving, 4),
        }
        return Result((float(utilities[colour]) + 1) / 2, details=details)

    def _raise_swallowed(self) -> None:
        if trace := self._traces.take():
            raise RcpError(f"A search failed, and Ludii played on: {trace}")
