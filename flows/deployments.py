"""Serves the deployments of the project in the current folder, until it is stopped."""

import asyncio
from typing import Any

from prefect import get_client
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from bakeoff.components.params import Schedule, read_params
from bakeoff.components.project import Project
from bakeoff.flows.pipeline import pipeline
from bakeoff.flows.services import READY, deployment_name
from bakeoff.flows.unattended import due, retrain, score


def _timed(schedule: Schedule, **parameters: Any) -> Any:
    return Cron(schedule.cron, timezone=schedule.timezone, parameters=parameters)


def main() -> None:
    params = read_params(Project.find())
    schedules: dict[Any, list[Any]] = {
        pipeline: [],
        retrain: [_timed(params.schedule)] if params.schedule else [],
        score: [_timed(job, query=job.query, out=job.out) for job in params.batches],
    }
    runner = Runner(limit=4)
    for flow, times in schedules.items():
        deployment: Any = runner.add_flow(
            flow,
            deployment_name(params.project),
            schedules=times,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        with get_client(sync_client=True) as client:
            while missed := due(deployment)[:-1]:  # while nothing was serving them
                for run in missed:
                    client.delete_flow_run(run.id)
    print(READY, flush=True)
    asyncio.run(runner.start())


if __name__ == "__main__":
    main()
