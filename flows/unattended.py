"""The flows that only deployments run: retraining on a schedule, and scoring to a file."""

import shlex
import subprocess
import sys
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from prefect import flow, get_client, get_run_logger
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.states import Completed, Failed, State

from bakeoff.components.errors import UserError
from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.flows import news
from bakeoff.flows.graph import child_environment
from bakeoff.flows.pipeline import REFUSED, SKIPPED, run_pipeline, task_runner

VERBS = ["recommend", "similar", "rate", "complete", "classify", "profile", "route"]


@flow(task_runner=task_runner())
def retrain(datasets: list[str] | None = None) -> State[Any]:
    """The pipeline, unless another run is under way or a later one is already due."""
    context = FlowRunContext.get()
    run = context.flow_run if context else None
    if (
        run
        and run.auto_scheduled
        and run.deployment_id
        and due(run.deployment_id, run.expected_start_time)
    ):
        return Completed(name=SKIPPED, message="a later run is already due")
    return run_pipeline(datasets, frozen=False, patient=False)


def due(deployment: UUID, after: datetime | None = None) -> list[FlowRun]:
    """The scheduled runs whose time has come, oldest first."""
    times = {"after_": after, "before_": datetime.now(UTC)}
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(
            deployment_filter=DeploymentFilter(id={"any_": [deployment]}),
            flow_run_filter=FlowRunFilter(
                expected_start_time=times,
                state=None if after else {"type": {"any_": ["SCHEDULED"]}},
            ),
            sort="EXPECTED_START_TIME_ASC",  # type: ignore[arg-type]
        )
    return [run for run in runs if run.auto_scheduled and run.expected_start_time != after]


@flow
def score(query: str, out: str) -> State[Any]:
    """Answer a query, such as `recommend --all -k 5`, into a file. `{date}` in `out` is today's."""
    project, words = Project.find(), shlex.split(query)
    file = (project.root / out.replace("{date}", f"{datetime.now(UTC):%Y-%m-%d}")).resolve()
    if not words or words[0] not in VERBS:
        return Failed(name=REFUSED, message=f"the query must begin with one of: {', '.join(VERBS)}")
    done = subprocess.run(
        [sys.executable, "-Pm", "bakeoff", *words, "--out", str(file)],
        cwd=project.root,
        env=child_environment(),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    get_run_logger().info("%s", said := done.stderr.strip())
    if done.returncode:
        news.announce(read_params(project), f"`{query}` failed", said)
        return Failed(
            name=REFUSED if done.returncode == UserError.status else "Failed", message=said
        )
    return Completed(message=f"wrote {file}")
