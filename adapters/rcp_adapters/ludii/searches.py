"""An agent's life within one match, with its search threads watched."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from rcp_adapters.jvm.machine import Loader, implement, java, private_field

_SECONDS_TO_STOP = 60


@contextmanager
def seated(ludii: Loader, agent: Any, game: Any, seat: int) -> Iterator[None]:
    """Initialise `agent`. Afterwards close it, and leave none of its threads running."""
    with ExitStack() as stack:
        stack.callback(agent.closeAI)
        agent.initAI(game, seat)
        if isinstance(agent, ludii["utils.LudiiAI"]):
            # It hands the game to another agent, which it never closes.
            agent = private_field(ludii["utils.LudiiAI"], "currentAgent").get(agent)
            stack.callback(agent.closeAI)
        if isinstance(agent, ludii["search.mcts.MCTS"]):
            stack.enter_context(
                _loud_threads(private_field(ludii["search.mcts.MCTS"], "threadPool"), agent)
            )
        yield


@contextmanager
def _loud_threads(pool_field: Any, agent: Any) -> Iterator[None]:
    """Make MCTS print every throwable that ends a search.

    It prints an `Exception` itself. An `Error`, such as a stack overflow, would vanish into a
    future that nothing reads. `execute` has no future, so the thread's handler prints it.
    """
    pool = pool_field.get(agent)
    if pool is None:
        yield
        return
    pool_field.set(agent, implement("java.util.concurrent.ExecutorService", submit=pool.execute))
    try:
        yield
    finally:
        pool_field.set(agent, pool)
        pool.shutdownNow()
        # A search that has overrun would otherwise take time from the next match.
        if not pool.awaitTermination(
            _SECONDS_TO_STOP, java("java.util.concurrent.TimeUnit").SECONDS
        ):
            raise TimeoutError(f"A search of {agent.friendlyName()} did not stop.")
