"""Injects faults into real campaigns, and checks after each that nothing was lost.

python -m benchmarks.faults [--faults 1000] [--seed 0] [--tournament]
"""

import contextlib
import functools
import random
import resource
import signal
import sqlite3
import tempfile
import time
from collections import Counter
from pathlib import Path

import click
import psutil

from rcp_runner import Match
from tests.support.dask_cluster import DaskCluster
from tests.support.runs import TOY, Background, matches, names, sql, trace, wait_until
from tests.support.toy import Toy

WORKERS = 2
FAULTS_A_CAMPAIGN = 50
LOCAL_FAULTS = (
    "kill_coordinator",
    "kill_mid_commit",
    "kill_worker",
    "stop_worker",
    "hang_worker",
    "crash_storm",
    "flood_stdout",
    "fill_disk",
    "hold_database",
)
DASK_FAULTS = ("lose_dask_worker", "lose_dask_worker", "kill_coordinator", "kill_worker")


def slot(row):
    return row["pair"], row["opponent"] or 0, row["number"]


class Trial:
    """One campaign that suffers faults, one after another. Each fault is a method."""

    def __init__(self, folder, rng, stack, cluster, tournament):
        self.folder, self.rng, self.stack, self.cluster = folder, rng, stack, cluster
        self.campaign = folder / "toy"
        self.recorded = []
        self.nodes = [cluster.add_worker(f"node{n}") for n in range(WORKERS)] if cluster else []
        (folder / "orders").mkdir()
        self.command = [
            *TOY,
            *names("--game", *(f"g{number}" for number in range(40))),
            *names("--set", "seconds=0.02", "trace=trace", "orders=orders"),
            *("--workers", WORKERS, "--match-timeout", 1),
            *(("--scheduler", cluster.address) if cluster else ()),
            *(("--tournament", *names("--agent", "p0.2", "p0.5", "p0.8")) if tournament else ()),
        ]
        self.start()
        self.check()

    def start(self, budget=10**6):
        self.run = Background(self.folder, *self.command, "--matches", budget)
        self.stack.enter_context(self.run)

    def kill(self):
        self.run.signal(signal.SIGKILL)
        self.run.wait()
        wait_until(lambda: not self.run.family() and not self.engine_workers())

    def engine_workers(self):
        return [worker for host in (self.run, *self.nodes) for worker in host.workers()]

    def order(self, fault, times=1):
        for number in range(times):
            (self.folder / "orders" / f"{fault}.{number}").touch()
        wait_until(lambda: not any((self.folder / "orders").iterdir()))

    @contextlib.contextmanager
    def noticed(self, failures):
        """Ends once the campaign has logged this many more failures."""
        before = len(sql(self.campaign, "SELECT id FROM failures"))
        yield
        wait_until(lambda: len(sql(self.campaign, "SELECT id FROM failures")) >= before + failures)

    def kill_coordinator(self):
        self.kill()
        self.start()
        if self.rng.random() < 0.3:  # Again, at some point of its start-up.
            time.sleep(self.rng.uniform(0, 1.5))
            self.kill()
            self.start()

    def kill_mid_commit(self):
        journal, coordinator = self.campaign / "campaign.sqlite-journal", self.coordinator()
        while True:
            while not journal.exists():
                assert self.run.process.poll() is None, self.run.stderr
            time.sleep(self.rng.uniform(0, 0.001))
            coordinator.suspend()
            wait_until(lambda: coordinator.status() == psutil.STATUS_STOPPED)
            if journal.exists():
                break
            coordinator.resume()
        self.kill()
        self.start()

    def kill_worker(self):
        self.rng.choice(self.engine_workers()).kill()

    def stop_worker(self):
        victim = self.rng.choice(self.engine_workers())
        victim.suspend()
        wait_until(lambda: victim not in self.engine_workers())

    def hang_worker(self):
        with self.noticed(1):
            self.order("hang")

    def crash_storm(self):
        with self.noticed(WORKERS + 1):
            self.order(self.rng.choice(["crash", "exit"]), times=WORKERS + 1)

    def flood_stdout(self):
        self.order("flood")

    def fill_disk(self):
        """A file size limit makes every write fail, as a full disk or quota does."""
        coordinator = self.coordinator()
        limits = coordinator.rlimit(resource.RLIMIT_FSIZE)
        coordinator.rlimit(resource.RLIMIT_FSIZE, (self.rng.choice([0, 4096, 40_000]), limits[1]))
        time.sleep(self.rng.uniform(0.1, 0.5))
        coordinator.rlimit(resource.RLIMIT_FSIZE, limits)

    def hold_database(self):
        path = self.campaign / "campaign.sqlite"
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as reader:
            cursor = reader.execute("SELECT * FROM pairs")
            cursor.fetchone()
            time.sleep(self.rng.uniform(0.1, 1.2))
            cursor.close()

    def lose_dask_worker(self):
        node = self.nodes.pop(self.rng.randrange(WORKERS))
        node.signal(self.rng.choice([signal.SIGKILL, signal.SIGTERM]))
        node.wait()
        wait_until(lambda: not node.family())
        self.nodes.append(self.cluster.add_worker(f"node{self.rng.getrandbits(32)}"))

    def coordinator(self):
        return psutil.Process(self.run.process.pid)

    def check(self):
        """The pool is whole and playing, nothing else is running, and the log has only grown."""
        seen = len(trace(self.folder / "trace"))

        def recovered():
            assert self.run.process.poll() is None, self.run.stderr
            playing = {match["pid"] for match in trace(self.folder / "trace")[seen:]}
            living = {worker.pid for worker in self.engine_workers()}
            if len(living) != WORKERS or not living <= playing:
                return False
            # Each worker has a guard beside it.
            hosts = (self.run, *self.nodes)
            return sum(len(host.family()) for host in hosts) == len(hosts) + 2 * WORKERS

        wait_until(recovered)
        wait_until(lambda: len(matches(self.campaign)) > len(self.recorded))
        self.check_log()

    def check_log(self):
        log = matches(self.campaign)
        assert log[: len(self.recorded)] == self.recorded, "a recorded match was lost or changed"
        assert len(set(map(slot, log))) == len(log), "a match was doubled"
        for match in log[len(self.recorded) :]:
            assert match["reward"] == self.reward_due(match), "a wrong score"
        self.recorded = log

    def reward_due(self, row):
        toy, opponent = Toy(Toy.Settings()), self.agents.get(row["opponent"])
        match = Match(row["game"], row["agent"], row["seed"], 0, opponent, row["seat"])
        return toy.play_duel(match) if opponent else toy.play_alone(match)

    @functools.cached_property
    def agents(self):
        return {row["id"]: row["agent"] for row in sql(self.campaign, "SELECT * FROM pairs")}

    def started_slot(self, match, ids):
        """The slot of a match that the toy noted."""
        number = match["number"] if match["seat"] is None else 2 * match["number"] + match["seat"]
        opponent = ids.get((match["game"], match["opponent"]), 0)
        return ids[match["game"], match["agent"]], opponent, number

    def finish(self):
        self.kill()
        self.check_log()
        budget = len(self.recorded) + self.rng.randint(10, 30)
        self.start(budget)
        assert self.run.wait() == 0, self.run.stderr
        wait_until(lambda: not self.run.family() and not self.engine_workers())
        self.check_log()
        assert len(self.recorded) == budget, "the budget was missed"
        assert sql(self.campaign, "SELECT total(matches) AS n FROM sources")[0]["n"] == budget
        sides = sql(self.campaign, "SELECT total(matches) AS n FROM pairs")[0]["n"]
        assert sides == budget * (2 if "--tournament" in self.command else 1), "a sum is wrong"
        known = set(map(slot, self.recorded + sql(self.campaign, "SELECT * FROM pending")))
        ids = {(p["game"], p["agent"]): p["id"] for p in sql(self.campaign, "SELECT * FROM pairs")}
        started = {self.started_slot(match, ids) for match in trace(self.folder / "trace")}
        assert started <= known, "a match that was started is neither recorded nor still owed"
        assert sum(log.stat().st_size for log in self.campaign.glob("logs/*")) < WORKERS * 2.2e6


def survive(folder, faults, rng, *, on_dask=False, tournament=False):
    """Raises AssertionError unless a campaign survives these faults. Returns its matches."""
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(DaskCluster(folder)) if on_dask else None
        trial = Trial(folder, rng, stack, cluster, tournament)
        for fault in faults:
            time.sleep(rng.uniform(0, 0.05))
            try:
                getattr(trial, fault)()
                trial.check()
            except AssertionError as error:
                error.add_note(f"After {fault}. The run said:\n{trial.run.stderr[-2000:]}")
                raise
        trial.finish()
        return len(trial.recorded)


@click.command(help=__doc__)
@click.option("--faults", default=1000)
@click.option("--seed", default=0)
@click.option("--tournament", is_flag=True)
def main(faults, seed, tournament):
    rng, survived, played = random.Random(seed), Counter(), 0
    for number, done in enumerate(range(0, faults, FAULTS_A_CAMPAIGN)):
        on_dask = number % 10 == 1
        kinds = DASK_FAULTS if on_dask else LOCAL_FAULTS
        chosen = rng.choices(kinds, k=min(FAULTS_A_CAMPAIGN, faults - done))
        with tempfile.TemporaryDirectory() as folder:
            played += survive(
                Path(folder),
                chosen,
                random.Random(rng.random()),
                on_dask=on_dask,
                tournament=tournament,
            )
        survived.update(chosen)
        click.echo(f"{survived.total()} of {faults} faults survived", err=True)
    for kind, times in survived.most_common():
        click.echo(f"{kind:20}{times:5}")
    click.echo(f"{survived.total()} faults survived, over {played:,} matches")


if __name__ == "__main__":
    main()
