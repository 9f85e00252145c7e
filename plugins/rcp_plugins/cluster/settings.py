"""The `executor` section of a config file, when its name is `dask`."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rcp_runner import Settings

_OURS_TO_SET = {"security", "protocol", "cores", "memory", "processes", "n_workers"}


class DaskSettings(Settings):
    scheduler: str | None = None
    """The address of a running scheduler, such as tls://head:8786."""
    tls_ca_file: str | None = None
    tls_client_cert: str | None = None
    tls_client_key: str | None = None

    cluster: Literal["slurm", "pbs", "sge"] | None = None
    """The batch system to start workers on."""
    jobs: int = Field(1, ge=1, le=10_000)
    """How many batch jobs to keep queued or running."""
    cores: int = Field(1, ge=1, le=1024)
    """For each job, which plays one match on each."""
    memory: str = "4GB"
    """For each job."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Passed to dask-jobqueue: walltime, queue, account, job_script_prologue and so on."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.scheduler is None) == (self.cluster is None):
            raise ValueError("give either `cluster`, to start workers, or `scheduler`, to join one")
        if fixed := sorted(_OURS_TO_SET & self.options.keys()):
            raise ValueError(f"remove {', '.join(fixed)} from `options`: rcp-runner sets it")
        return self
