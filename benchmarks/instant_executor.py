"""An executor whose matches take no time, which leaves only the coordinator's work to measure."""

import random

import rcp_runner


class Instant(rcp_runner.Executor):
    """Answers every job at the next poll."""

    name = "instant"

    def __init__(self, settings, spec, workers):
        super().__init__(settings, spec, workers)
        self._jobs = []
        self._rng = random.Random(0)

    def idle(self):
        return self.workers - len(self._jobs)

    def submit(self, job):
        self._jobs.append(job)

    def poll(self, timeout):
        jobs, self._jobs = self._jobs, []
        return [rcp_runner.Outcome(job.id, "done", self._answer(job), "nowhere") for job in jobs]

    def close(self):
        self._jobs.clear()

    def _answer(self, job):
        if job.method == "survey":
            return job.arguments["agents"]
        won = self._rng.random() < float(job.arguments["agent"].removeprefix("p"))
        timing = {"cost": 1.0, "wall": 1.0, "cpu": 1.0}
        return {"reward": float(won), "forfeit": False, "details": None, **timing}


@rcp_runner.hookimpl
def register_executors():
    return [Instant]
