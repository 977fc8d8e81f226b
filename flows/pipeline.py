"""The flow: one task for each stage of dvc.yaml, independent ones side by side."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

import joblib
import networkx as nx
from filelock import FileLock, Timeout
from prefect import allow_failure, flow, get_client, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import PrefectException
from prefect.futures import PrefectFuture, wait
from prefect.runtime import flow_run
from prefect.states import Completed, Crashed, Failed, State
from prefect.task_runners import ThreadPoolTaskRunner

from bakeoff.components.errors import PassingError, UserError
from bakeoff.components.params import Params, read_params
from bakeoff.components.project import Project
from bakeoff.components.tracking.champion import find_challenger
from bakeoff.components.tracking.store import Store
from bakeoff.flows import news
from bakeoff.flows.graph import FIRST_STAGE, LAST_STAGE, StageRunner, read_graph, stale_stages

CORES = joblib.cpu_count()  # unlike os.cpu_count, it heeds a container's limit
WORKERS = min(CORES, 4)
REFUSED = "Refused"  # the name of a failed state whose cause is a mistake of the user's
PASSING = "Unavailable"  # and of one whose cause may pass
SKIPPED = "Skipped"
PAUSES = [2, 10, 30]  # seconds before each further try
LEVELS = {"error": logging.ERROR, "warning": logging.WARNING}
DVC_CHATTER = re.compile(
    r"$|Running stage|> bakeoff|(Updating|Generating) lock|To track the|To enable auto|\t(git|dvc) "
    r"|Use `dvc push`|Data and pipelines|Waiting to acquire|ERROR: failed to reproduce.*exited with"
)

# Called with a stage's name and each line that it prints, and at last with its final state.
watchers: list[Callable[[str, "str | State[Any]"], None]] = []


@task(cache_policy=NO_CACHE)
def run_stage(runner: StageRunner, stage: str, threads: int, stale: bool) -> State[Any]:
    state = _run(runner, stage, threads) if stale else Completed(name="Cached")
    for pause in PAUSES:
        if state.name == PASSING:
            get_run_logger().warning("trying again in %d s", pause)
            time.sleep(pause)
            state = _run(runner, stage, threads)
    _tell(stage, state)
    return state


def _run(runner: StageRunner, stage: str, threads: int) -> State[Any]:
    logger, lines = get_run_logger(), []

    def on_line(line: str) -> None:
        lines.append(line)
        if not DVC_CHATTER.match(line):
            logger.log(LEVELS.get(line.partition(": ")[0], logging.INFO), "%s", line)
            _tell(stage, line)

    _tell(stage, "")
    if runner.reproduce(stage, threads, on_line):
        cached = any(re.match(r"Stage '.*' (is cached|didn't change)", line) for line in lines)
        return Completed(name="Cached") if cached else Completed()
    said = "\n".join(line for line in lines if not DVC_CHATTER.match(line))
    for name, kind in (REFUSED, UserError), (PASSING, PassingError):
        if any(line.endswith(f"exited with {kind.status}") for line in lines):
            return Failed(name=name, message=f"{stage}: {said.partition('error: ')[2] or said}")
    return Failed(message=f"{stage} failed:\n{said or 'it was ended from outside'}")


def _tell(stage: str, news: "str | State[Any]") -> None:
    for watcher in watchers:
        watcher(stage, news)


class _Threads(ThreadPoolTaskRunner[Any]):
    def duplicate(self) -> Any:
        """Prefect calls this for each run. A stage that waits on a cluster needs no core here."""
        with suppress(UserError):  # the run itself says what is wrong
            if cluster := read_params(Project.find()).cluster:
                return ThreadPoolTaskRunner(max(cluster.jobs, WORKERS))
        return ThreadPoolTaskRunner(WORKERS)


def task_runner() -> Any:
    return _Threads()


@flow(task_runner=task_runner())
def pipeline(datasets: list[str] | None = None, frozen: bool = False) -> State[Any]:
    """Bring the named datasets, or all of them, from their sources to a registered champion.

    With `frozen`, the snapshots that are there stand for the sources.
    """
    return run_pipeline(datasets, frozen, patient=True)


def run_pipeline(datasets: list[str] | None, frozen: bool, patient: bool) -> State[Any]:
    """One run at a time: a `patient` one waits its turn, and another is skipped."""
    try:
        params = read_params(Project.find())
        names = [params.dataset(name).name for name in datasets or params.datasets]
        with (
            FileLock(params.project.local("run.lock"), timeout=-1 if patient else 0),
            _on_record(params.project),
        ):
            states = _run_and_report(params, names, frozen)
    except Timeout:
        return Completed(name=SKIPPED, message="another run is under way")
    except UserError as error:
        return Failed(name=REFUSED, message=str(error))
    if failures := [state for state in states if state.is_failed()]:
        message = "\n".join(str(state.message) for state in failures)
        news.announce(params, "the run failed", message)
        refused = all(state.name in (REFUSED, PASSING) for state in failures)
        return Failed(name=REFUSED if refused else "Failed", message=message)
    return Completed()


@contextmanager
def _on_record(project: Project) -> Iterator[None]:
    """Note which run holds the lock, and close the last one if it never let go."""
    file = project.local("running")
    with suppress(OSError, ValueError, PrefectException), get_client(sync_client=True) as client:
        crashed: State[Any] = Crashed(message="its process was ended from outside")
        client.set_flow_run_state(UUID(file.read_text()), crashed, force=True)
    file.write_text(str(flow_run.id))
    try:
        yield
    finally:
        file.unlink()


def _run_and_report(params: Params, names: list[str], frozen: bool) -> list[State[Any]]:
    remote = {f"fetch@{name}" for name in names if params.datasets[name].is_remote and not frozen}
    store = Store(params.project)
    before = {name: find_challenger(store, name) for name in names}
    with StageRunner(params.project.root, remote, frozen) as runner:
        states = _run_graph(runner, names)
    for name in names:
        if (state := states.get(f"{LAST_STAGE}@{name}")) and state.is_completed():
            news.publish_leaderboard(params, name)
            if (challenger := find_challenger(store, name)) and challenger != before[name]:
                news.publish_decision(params, name, challenger)
    return list(states.values())


def _run_graph(runner: StageRunner, datasets: list[str]) -> dict[str, State[Any]]:
    graph = read_graph(runner.root, datasets)
    futures: dict[str, PrefectFuture[Any]] = {}

    def submit(stage: str, threads: int, stale: bool) -> None:
        before = list(graph.predecessors(stage))
        # The other models are still compared if one fails, but not if what it needs has failed.
        fits = [each for each in before if each.startswith("train@")]
        needed = set(before).union(*map(graph.predecessors, fits)).difference(fits)
        upstream: list[Any] = [futures[each] for each in needed]
        upstream += [allow_failure(futures[each]) for each in fits]
        named = run_stage.with_options(name=stage, task_run_name=stage)
        futures[stage] = named.submit(
            runner, stage, threads, stale, wait_for=upstream, return_state=False
        )

    submit(FIRST_STAGE, CORES, stale=True)
    futures[FIRST_STAGE].wait()
    if futures[FIRST_STAGE].state.is_completed():
        # Only a fetch tells whether a remote source has changed, and so whether the rest is stale.
        for stage in runner.forced:
            submit(stage, 1, stale=True)
        wait(list(futures.values()))
        stale = stale_stages(runner.root, graph)
        place = {stage: number for number, stage in enumerate(graph)}
        for generation in nx.topological_generations(graph):
            side_by_side = min(max(len(stale.intersection(generation)), 1), WORKERS)
            for stage in sorted(set(generation) - set(futures), key=place.__getitem__):
                submit(stage, CORES // side_by_side, stage in stale)
    wait(list(futures.values()))
    return {stage: future.state for stage, future in futures.items()}
