"""Find the best agent for each game with as few matches as possible.

The names listed here are the whole public interface; every submodule but `testing` is private.
"""

from rcp_runner.adapter import Adapter, Match, Result
from rcp_runner.allocation.base import Allocator
from rcp_runner.allocation.index import IndexAllocator
from rcp_runner.allocation.tallies import Tally
from rcp_runner.api import Results, read_campaign, run_campaign
from rcp_runner.errors import RcpError, SetupError
from rcp_runner.hookspecs import hookimpl
from rcp_runner.registry import make_allocator
from rcp_runner.settings import Settings
from rcp_runner.workers.executor import Executor, Job, Outcome, WorkerSpec
from rcp_runner.workers.local import LocalExecutor

__all__ = [
    "Adapter",
    "Allocator",
    "Executor",
    "IndexAllocator",
    "Job",
    "LocalExecutor",
    "Match",
    "Outcome",
    "RcpError",
    "Result",
    "Results",
    "Settings",
    "SetupError",
    "Tally",
    "WorkerSpec",
    "hookimpl",
    "make_allocator",
    "read_campaign",
    "run_campaign",
]
