"""Gives a fit its checkpoint, outside the outputs that DVC deletes before a stage runs."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bakeoff.components import digests
from bakeoff.components.params import Dataset
from bakeoff.components.project import Project


@contextmanager
def checkpoint(project: Project, dataset: Dataset, name: str, *inputs: str) -> Iterator[Path]:
    """It is left behind only by a fit that was cut off, and found only by the very same fit."""
    version = digests.of_text(digests.of_folder(dataset.outputs.features), *inputs)
    file = project.local("checkpoints") / name / f"{version}.safetensors"
    yield file
    shutil.rmtree(file.parent, ignore_errors=True)
