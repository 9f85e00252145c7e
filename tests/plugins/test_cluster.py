import contextlib
import csv
import json
import os
import signal
import socket
import ssl
import sys

import psutil
import pytest

from tests.support.dask_cluster import DaskCluster
from tests.support.runs import TOY, Background, count, matches, sql, trace, wait_until

pytest.importorskip("distributed", reason="the dask extra is not installed")

NETWORK = "127.0.0.2"


@pytest.fixture
def cluster(tmp_path):
    with DaskCluster(tmp_path) as cluster:
        yield cluster


def test_workers_join_die_and_are_refused_without_costing_a_match(tmp_path, cluster):
    first, second = cluster.add_worker("first"), cluster.add_worker("second")
    cluster.add_worker("stranger", env={"TOY_BUILD": "2"})
    gate, folder = tmp_path / "gate", tmp_path / "toy"
    gate.touch()
    options = ("--set", "gate=gate", "--set", "trace=trace", "--scheduler", cluster.address)
    # Only the stranger is there until the late worker starts, which a busy machine delays.
    patient = "from rcp_plugins.cluster import executor; executor._ALL_REFUSED_SECONDS = 600"
    with Background(tmp_path, *TOY, "--matches", 60, *options, prelude=patient) as run:
        wait_until(lambda: len(trace(tmp_path / "trace")) == 2 and "Refused" in run.stderr)
        doomed = trace(tmp_path / "trace")
        first.signal(signal.SIGKILL)
        for process in second.family():  # As a batch system pre-empts: every process at once.
            process.terminate()
        wait_until(lambda: not first.family() and not second.workers())
        gate.unlink()
        late = cluster.add_worker("late", threads=2)
        assert run.wait() == 0, run.stderr
        wait_until(lambda: not late.workers())

    assert "stranger" in run.stderr and "build was '1' and is now '2'" in run.stderr
    played = [(m["game"], m["agent"], m["number"]) for m in matches(folder)]
    assert len(played) == len(set(played)) == 60
    assert {(m["game"], m["agent"], m["number"]) for m in doomed} <= set(played)
    assert sql(folder, "SELECT * FROM failures") == []
    assert len({m["pid"] for m in trace(tmp_path / "trace")[2:]}) <= 2  # The workers stay warm.


def test_a_tournament_and_its_records_pass_through_a_cluster(rcp, tmp_path, cluster):
    cluster.add_worker("only")
    field = ("--game", "go", "--agent", "p0.2", "--agent", "p0.8", "--tournament")
    rcp(*TOY, *field, "--records", "all", "--matches", 6, "--scheduler", cluster.address)
    exported = [*csv.DictReader(rcp("export", "toy", "--all-columns").stdout.splitlines())]
    assert len(exported) == 6
    assert all({row["agent"], row["opponent"]} == {"p0.2", "p0.8"} for row in exported)
    last = exported[-1]
    record = json.loads(rcp("match", "toy", last["id"], "--output", "-").stdout)
    assert {record["agent"], record["opponent"]} == {"p0.2", "p0.8"}
    assert record["seed"] == int(last["seed"])


def test_engines_on_a_cluster_are_supervised_and_end_with_the_coordinator(rcp, tmp_path, cluster):
    worker = cluster.add_worker("only")
    options = ("--game", "go", "--scheduler", cluster.address)
    rcp(*TOY, *options, "--agent", "once-crash", "--matches", 1)
    assert [f["kind"] for f in sql(tmp_path / "toy", "SELECT * FROM failures")] == ["crash"]

    hanging = ("--agent", "hang", "--set", "trace=trace", "--campaign", "hung")
    with Background(tmp_path, *TOY, *options, *hanging) as run:
        wait_until(lambda: trace(tmp_path / "trace"))
        assert worker.workers()
        run.signal(signal.SIGKILL)
        wait_until(lambda: len(worker.family()) == 1)


def test_a_stalled_worker_that_answers_late_counts_once(tmp_path, cluster):
    from distributed import Client

    stalled = cluster.add_worker("stalled")
    (tmp_path / "gate").touch()
    options = ("--set", "gate=gate", "--set", "trace=trace", "--scheduler", cluster.address)
    with Background(tmp_path, *TOY, "--set", "seconds=0.05", "--matches", 40, *options) as run:
        wait_until(lambda: trace(tmp_path / "trace"))
        stalled.signal(signal.SIGSTOP)
        (tmp_path / "gate").unlink()
        with Client(
            cluster.address
        ) as client:  # What the scheduler does after five silent minutes.
            (address,) = client.nthreads()
            client.sync(client.scheduler.unregister, address=address, stimulus_id="test")
        cluster.add_worker("spare")
        wait_until(lambda: count(tmp_path / "toy") >= 3)
        stalled.signal(signal.SIGCONT)
        assert run.wait() == 0, run.stderr
    played = [(m["game"], m["agent"], m["number"]) for m in matches(tmp_path / "toy")]
    assert len(played) == len(set(played)) == 40


def test_a_run_ends_when_every_worker_is_refused_or_the_scheduler_dies(rcp, tmp_path, cluster):
    stranger = cluster.add_worker("stranger", env={"TOY_BUILD": "2"})
    done = rcp(*TOY, "--scheduler", cluster.address, code=2)
    assert "Every Dask worker was refused. stranger" in done.stderr
    assert count(tmp_path / "toy") == 0

    stranger.signal(signal.SIGKILL)
    cluster.add_worker("good")
    with Background(tmp_path, "--campaign", "toy") as run:
        wait_until(lambda: count(tmp_path / "toy") > 5)
        cluster.scheduler.signal(signal.SIGKILL)
        assert run.wait() == 1
    assert "scheduler has gone" in run.stderr and "Traceback" not in run.stderr


LATE_CLOSE = """
import asyncio, os, time, distributed.core
from rcp_plugins.cluster import connection, executor

waits = [] if {raises} else [2]

async def close_slowly(pool, close=distributed.core.ConnectionPool.close):
    await asyncio.sleep(waits.pop() if waits else 0)
    if {raises}:  # As Dask's own does when a call's time runs out at that very moment.
        raise RuntimeError("Cannot change state of expiring Timeout")
    await close(pool)

def close_late(self, close=executor.DaskExecutor.close):
    while self._client.status not in ({status!r}, "closed"):
        time.sleep(0.01)
    close(self)

def ask_aloud(self, ask=executor.DaskExecutor._ask_scheduler):
    if os.path.exists("doomed"):
        print("calling the roll", flush=True)
        while os.path.exists("doomed"):
            time.sleep(0.01)
    return ask(self)

connection._CONNECT_SECONDS = 3
distributed.core.ConnectionPool.close = close_slowly
executor.DaskExecutor.close = close_late
executor.DaskExecutor._ask_scheduler = ask_aloud
"""


@pytest.mark.parametrize(
    ("status", "raises"), [("closing", False), ("closing", True), ("closed", False)]
)
def test_a_client_that_gives_its_scheduler_up_first_leaves_no_traceback(
    tmp_path, cluster, status, raises
):
    prelude = LATE_CLOSE.format(status=status, raises=raises)
    cluster.add_worker("only")
    (tmp_path / "gate").touch()
    options = ("--set", "gate=gate", "--set", "trace=trace", "--scheduler", cluster.address)
    with Background(tmp_path, *TOY, *options, prelude=prelude) as run:
        wait_until(lambda: trace(tmp_path / "trace"))
        (tmp_path / "doomed").touch()  # It dies during a roll call, so the seat is still held.
        wait_until(lambda: "calling the roll" in run.stdout)
        cluster.scheduler.signal(signal.SIGKILL)
        (tmp_path / "doomed").unlink()
        assert run.wait() == 1
    assert "scheduler has gone" in run.stderr and "Traceback" not in run.stderr, run.stderr


BROKEN_FETCH = """
import itertools, distributed
from distributed.comm import CommClosedError

async def gather(*arguments, gather=distributed.Client._gather_remote, calls=itertools.count()):
    response = await gather(*arguments)
    if next(calls) == 3:
        print("broke the connection", flush=True)
        raise CommClosedError("Stream is closed")
    return response

distributed.Client._gather_remote = gather
"""


def test_a_connection_that_breaks_once_does_not_cost_the_worker(tmp_path, cluster):
    cluster.add_worker("only")
    options = ("--matches", 8, "--scheduler", cluster.address)
    with Background(tmp_path, *TOY, *options, prelude=BROKEN_FETCH) as run:
        assert run.wait() == 0, run.stderr
    assert "broke the connection" in run.stdout and "Refused" not in run.stderr
    assert count(tmp_path / "toy") == 8


def test_a_file_error_on_the_worker_is_not_taken_for_a_broken_connection(tmp_path, cluster):
    from distributed import Client

    from rcp_plugins.cluster.connection import answer_of

    cluster.add_worker("only")
    with Client(cluster.address) as client:
        answer = answer_of(client.submit(os.stat, str(tmp_path / "absent")), client)
        assert isinstance(answer.exception(60), FileNotFoundError)


def fake_batch_system(folder, system):
    """Commands that run a job script here and now, in place of a queue."""
    submit, cancel = ("sbatch", "scancel") if system == "slurm" else ("qsub", "qdel")
    (folder / "bin").mkdir()
    scripts = {
        submit: 'for last; do :; done; cp "$last" job.$$; sed -i "s|^/.* -m distributed|exec &|" '
        "job.$$; bash job.$$ >job.$$.log 2>&1 & echo $!",
        cancel: 'kill "$1"',
    }
    for name, script in scripts.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "bin" / name).chmod(0o755)
    return {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}


def assert_needs_a_certificate(address):
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with (
        context.wrap_socket(socket.create_connection(address, timeout=60)) as connection,
        contextlib.suppress(ssl.SSLError, ConnectionError),
    ):
        assert connection.recv(1) == b""  # Dask greets whoever it accepts.


def cluster_config(folder, system, jobs=1, **options):
    # A second loopback address plays the part of the cluster's network.
    options |= {"scheduler_options": {"host": NETWORK}, "worker_extra_args": ["--host", NETWORK]}
    section = {"name": "dask", "cluster": system, "jobs": jobs, "cores": 2, "options": options}
    (folder / "c.yaml").write_text(f"executor: {section}\n")
    return ("--config", "c.yaml")


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in queue uses GNU sed")
@pytest.mark.parametrize("system", ["slurm", "pbs", "sge"])
def test_a_started_cluster_demands_tls_and_serves_pages_on_loopback(tmp_path, system):
    env = fake_batch_system(tmp_path, system)
    (tmp_path / "gate").touch()
    options = ("--set", "gate=gate", "--set", "trace=trace", "--matches", 10)
    with Background(tmp_path, *TOY, *cluster_config(tmp_path, system), *options, env=env) as run:
        wait_until(lambda: len(trace(tmp_path / "trace")) == 2 or run.process.poll())
        family = {process.pid for process in run.family()}
        listening = [
            connection.laddr
            for connection in psutil.net_connections()
            if connection.pid in family and connection.status == psutil.CONN_LISTEN
        ]
        assert {address.ip for address in listening} == {"127.0.0.1", NETWORK}
        exposed = [address for address in listening if address.ip == NETWORK]
        assert len(exposed) == 2  # The scheduler's and the worker's own ports, and no pages.
        for address in exposed:
            assert_needs_a_certificate(address)
        script = next(tmp_path.glob("job.*[0-9]")).read_text()
        assert f"tls://{NETWORK}" in script and "--tls-key" in script
        keys = list((tmp_path / "c" / "logs").glob(".dask-jobqueue*"))
        assert keys and all(key.stat().st_mode & 0o077 == 0 for key in keys)
        (tmp_path / "gate").unlink()
        assert run.wait() == 0, run.stderr
        wait_until(lambda: not run.family())
    assert count(tmp_path / "c") == 10


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in queue uses GNU sed")
def test_a_job_that_the_queue_refused_is_submitted_again(tmp_path):
    env = fake_batch_system(tmp_path, "slurm")
    sbatch = tmp_path / "bin" / "sbatch"
    refuse_once = "mkdir refused 2>/dev/null && { echo the queue is full >&2; exit 1; }\n"
    sbatch.write_text(sbatch.read_text().replace("\n", f"\n{refuse_once}", 1))
    (tmp_path / "gate").touch()
    options = (*cluster_config(tmp_path, "slurm", jobs=2), "--matches", 10)
    options += ("--set", "gate=gate", "--set", "trace=trace")
    prelude = "from rcp_plugins.cluster import jobs; jobs.RESUBMIT_SECONDS = 1"
    with Background(tmp_path, *TOY, *options, env=env, prelude=prelude) as run:
        wait_until(lambda: len(trace(tmp_path / "trace")) == 4 or run.process.poll())
        (tmp_path / "gate").unlink()
        assert run.wait() == 0, run.stderr
    assert "the queue is full" in run.stderr and "Traceback" not in run.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in queue uses GNU sed")
def test_the_scheduler_outlasts_the_jobs_that_it_cancels(tmp_path):
    """A Dask worker hangs if the scheduler closes it just as the queue's signal arrives."""
    env = fake_batch_system(tmp_path, "slurm")
    # As in a real queue, the command returns before the signal is sent.
    (tmp_path / "bin" / "scancel").write_text(
        '#!/bin/sh\n(sleep 0.5; kill "$1") >/dev/null 2>&1 &\n'
    )
    options = (*cluster_config(tmp_path, "slurm"), "--matches", 10)
    with Background(tmp_path, *TOY, *options, env=env) as run:
        assert run.wait() == 0, run.stderr
        wait_until(lambda: not run.family())
    said = next(tmp_path.glob("job.*.log")).read_text()
    assert "Received signal SIGTERM" in said and "scheduler-close" not in said


def test_cluster_mistakes_name_the_remedy(rcp, tmp_path):
    env = {**os.environ, "PATH": str(tmp_path)}
    done = rcp(*TOY, *cluster_config(tmp_path, "pbs"), code=2, env=env)
    assert "qsub" in done.stderr and "--executor local" in done.stderr
    assert "Traceback" not in done.stderr
    done = rcp(*TOY, *cluster_config(tmp_path, "pbs", security=False), code=2)
    assert "remove security" in done.stderr
    assert "either `cluster`" in rcp(*TOY, "--executor", "dask", code=2).stderr
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot be joined" in rcp(*TOY, "--scheduler", address, code=2).stderr
