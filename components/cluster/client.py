"""Hands jobs to Ray, which places them, and starts them again if a worker dies."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

import ray
from ray.exceptions import AuthenticationError, RayError, RayTaskError

from bakeoff.components.cluster.job import Done, Job
from bakeoff.components.cluster.parcel import Parcel, write
from bakeoff.components.cluster.settings import ClusterSettings
from bakeoff.components.errors import PassingError, UserError
from bakeoff.components.project import Project

log = logging.getLogger(__name__)
T = TypeVar("T")
RETRIES = 3
MOST_CPUS = 4  # for a worker, by default: these models gain little from more


@dataclass(frozen=True)
class Demand:
    workers: int = 1
    gpu: bool = False  # could each use one?


@dataclass(frozen=True)
class Cluster:
    settings: ClusterSettings
    project: Project
    parcel: Parcel

    def run(
        self, function: Callable[[Project], T], demand: Demand, outputs: Sequence[Path] = ()
    ) -> T:
        """Call `function` on a copy of the project, and bring its `outputs` back into this one."""
        root = self.project.root
        job = Job(function, self.parcel, [path.relative_to(root).as_posix() for path in outputs])
        cpus, gpus = self._share(demand)
        options: dict[str, Any] = {
            "max_calls": 1,  # a fresh process each time, which gives its memory back
            "max_retries": RETRIES,
            "runtime_env": {"env_vars": {"OMP_NUM_THREADS": str(cpus)}},
        }
        if demand.workers == 1:
            started = ray.remote(num_cpus=cpus, num_gpus=gpus, **options)(_alone).remote(job)
        else:
            leader = ray.remote(num_cpus=0, **options)(_together)
            started = leader.remote(job, demand.workers, cpus, gpus)
        try:
            done = ray.get(started)
        except RayTaskError:
            raise
        except (RayError, ConnectionError) as error:
            raise PassingError(f"the cluster lost the job: {error}") from None
        if isinstance(done, UserError):
            raise done
        for name, content in done.files.items():
            write(root / name, [content])
        return cast(T, done.value)

    def _share(self, demand: Demand) -> tuple[int, int]:
        """The CPUs and GPUs of each worker."""
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        offered = any("GPU" in node for node in nodes)
        gpus = int(demand.gpu and (offered if self.settings.gpu is None else self.settings.gpu))
        for cpus in [self.settings.cpus] if self.settings.cpus else range(MOST_CPUS, 0, -1):
            room = sum(
                min(node.get("CPU", 0) // cpus, node.get("GPU", 0) if gpus else math.inf)
                for node in nodes
            )
            if room >= demand.workers:
                return cpus, gpus
        lack = f"the cluster has room for {room:g} workers, and this needs {demand.workers}"
        if not self.settings.cpus:
            raise UserError(
                f"{lack}. If it grows on demand, set `cluster.cpus`, and the job will wait."
            )
        log.warning("warning: %s, so it waits for more nodes", lack)
        return cpus, gpus


@contextmanager
def connected(settings: ClusterSettings, project: Project, paths: list[Path]) -> Iterator[Cluster]:
    """`paths` are sent once, for all the jobs in the block. Leaving it ends those that are left."""
    with _connect(settings.address):
        yield Cluster(settings, project, Parcel.pack(project.root, paths))


def _connect(address: str, retries: int = RETRIES) -> AbstractContextManager[Any]:
    """The head forks a server for each client, and now and then that dies as it starts."""
    try:
        return ray.init(address, logging_level=logging.ERROR)
    except AuthenticationError as error:
        raise UserError(f"the cluster at {address} needs its RAY_AUTH_TOKEN: {error}") from None
    except ConnectionAbortedError as error:
        if not retries:
            raise PassingError(f"the cluster at {address} cannot take a job: {error}") from None
    except ConnectionError as error:
        raise PassingError(f"no Ray cluster answers at {address}: {error}") from None
    log.warning("the cluster dropped the connection, so it is asked again")
    return _connect(address, retries - 1)


def _alone(job: Job) -> Done | UserError:
    """A mistake is returned, because Ray would wrap a raised one in its own traceback."""
    try:
        return job.run()
    except UserError as error:
        return error


def _together(job: Job, workers: int, cpus: int, gpus: int) -> Done | UserError:
    """Every worker runs the job, in one process group. The first one's work is kept.

    Ray Train's own retries would also repeat a fit that is bound to fail again.
    """
    from ray.train import RunConfig, ScalingConfig, WorkerGroupError
    from ray.train.torch import TorchTrainer

    scaling = ScalingConfig(
        num_workers=workers, use_gpu=bool(gpus), resources_per_worker={"CPU": cpus}
    )
    for _ in range(1 + RETRIES):
        with TemporaryDirectory() as notes:
            trainer: Any = TorchTrainer(
                cast(Any, lambda: job.run()),  # Ray's types are those of its older trainer
                scaling_config=scaling,
                run_config=RunConfig(storage_path=notes),
            )
            try:
                return cast(Done, trainer.fit().return_value)
            except WorkerGroupError as error:
                failures = list(error.worker_failures.values())
        if failures and all(isinstance(each, UserError) for each in failures):
            return cast(UserError, failures[0])
    return PassingError(f"the cluster lost a worker of the job {1 + RETRIES} times")
