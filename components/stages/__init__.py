"""One module a stage of dvc.yaml, each written once for every task.

A stage's `run(params, name)` is given the name of its dataset or model.
"""

from importlib import import_module

from bakeoff.components.params import read_params
from bakeoff.components.project import Project

FITTING = ("train", "refit")  # the stages that a cluster can take


def run_stage(project: Project, stage: str, *name: str) -> None:
    params = read_params(project)
    if params.cluster and stage in FITTING:
        import_module(f"{__name__}.sending").send_stage(params, stage, *name)
    else:
        import_module(f"{__name__}.{stage}").run(params, *name)
