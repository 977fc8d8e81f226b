"""One module a stage of dvc.yaml, each written once for every task.

A stage's `run(params, name)` is given the name of its dataset or model.
"""

from importlib import import_module

from bakeoff.components.params import read_params
from bakeoff.components.project import Project


def run_stage(project: Project, stage: str, *name: str) -> None:
    import_module(f"{__name__}.{stage}").run(read_params(project), *name)
