"""Serves the deployments of the project in the current folder, until it is stopped."""

from prefect.types.entrypoint import EntrypointType

from bakeoff.components.project import Project
from bakeoff.flows.pipeline import pipeline
from bakeoff.flows.services import deployment_name

if __name__ == "__main__":
    pipeline.serve(
        deployment_name(Project.find()),
        global_limit=1,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
