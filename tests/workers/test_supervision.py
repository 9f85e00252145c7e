"""Deadlines, memory, output and replacement, on real worker processes."""

import contextlib
import os
import subprocess
import sys

import psutil
import pytest

from rcp_runner import Job, RcpError, WorkerSpec
from rcp_runner.workers.local import LocalExecutor
from rcp_runner.workers.output import MAX_LOG_BYTES
from rcp_runner.workers.worker import Worker
from tests.support.runs import TOY_FILE, wait_until


@pytest.fixture
def spec(tmp_path):
    def make(settings=None, **limits):
        folder = str(tmp_path)
        return WorkerSpec("toy", settings or {}, [str(TOY_FILE)], folder, folder, **limits)

    return make


def job(agent, number=1):
    return Job(number, "play", {"game": "go", "agent": agent, "seed": 1, "number": 0})


def play(pool, agent):
    wait_until(lambda: pool.poll(0.05) == [] and pool.idle())
    pool.submit(job(agent))
    return wait_until(lambda: pool.poll(0.05))[0]


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_hung_worker_is_killed_with_its_children(spec):
    with Worker(spec(match_timeout=2)) as worker:
        worker.submit(job("hang"))
        (child,) = wait_until(worker.group.descendants)
        outcome = worker.wait()
        assert (outcome.status, worker.alive) == ("timeout", False)
        assert "within 2 s" in outcome.value
        wait_until(lambda: is_gone(child))


def test_start_up_has_its_own_deadline(spec):
    with pytest.raises(RcpError, match="No answer within 1 s"):
        Worker(spec({"start": "hang"}, startup_timeout=1)).__enter__()


def test_a_flood_cannot_fill_the_disk_or_pose_as_a_result(spec, tmp_path):
    with Worker(spec()) as worker:
        assert worker.call("play", **job("flood").arguments)["reward"] == 0.5
    sizes = [path.stat().st_size for path in tmp_path.glob("worker.log*")]
    assert MAX_LOG_BYTES <= sum(sizes) < 2.2 * MAX_LOG_BYTES


def test_a_growing_worker_finishes_its_match_and_a_runaway_does_not(spec):
    with Worker(spec(memory_mb=150)) as worker:
        leaks = 0
        while worker.idle:
            leaks += 1
            assert leaks < 5 and worker.call("play", **job("leak").arguments)["reward"] == 0.5
        worker.wait()
        assert not worker.alive
    with Worker(spec(memory_mb=150)) as worker:
        worker.submit(job("balloon"))
        assert worker.wait().status == "memory"


def test_a_pool_outlasts_more_crashes_than_it_has_slots(spec):
    descriptors = psutil.Process().num_fds()
    with contextlib.closing(LocalExecutor(None, spec(), 2)) as pool:
        statuses = [play(pool, agent).status for agent in ("crash", "exit", "raise", "p1")]
        assert statuses == ["crash", "crash", "error", "done"]
        wait_until(lambda: pool.poll(0.05) == [] and pool.idle() == 2)
    wait_until(lambda: psutil.Process().num_fds() <= descriptors)


def test_a_pool_that_cannot_start_gives_the_cause(spec):
    pool = LocalExecutor(None, spec({"start": "crash"}), 1)
    with pytest.raises(RcpError, match=r"(?s)No worker can start.*last words"):
        wait_until(lambda: pool.poll(0.05))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="affinity is Linux's")
def test_the_default_pool_fits_the_cores_that_it_may_use():
    program = (
        "import os; os.sched_setaffinity(0, {min(os.sched_getaffinity(0))});"
        "os.environ.pop('SLURM_CPUS_PER_TASK');"
        "from rcp_runner.workers.local import usable_cores; print(usable_cores())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
