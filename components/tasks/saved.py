"""A model as a folder that needs nothing else. Nothing in it is pickled.

model.json            the format, task, kind and settings
weights.safetensors   what was learned
data/                 what the task needs to answer, such as ids and histories
code/                 the source of a user's own model
"""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.tasks import find_task
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.model import Model
from bakeoff.components.tasks.task import Answers

FORMAT = 1


class _Format(Record):
    format: int


class Manifest(_Format):
    task: str
    kind: str
    settings: dict[str, Any]


def save_weights(model: Model[Any, Any], file: Path) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in model.weights.items()}
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise UserError(f"the fit left values in '{name}' that are not finite")
    save_file(arrays, file)


def load_weights(kind: Kind, settings: dict[str, Any], data: object, file: Path) -> Model[Any, Any]:
    model = kind.model_class(kind.model_class.Settings.model_validate(settings), data)
    model.restore(load_file(file))
    return model


def save_model(model: Model[Any, Any], kind: Kind, folder: Path) -> None:
    Manifest(
        format=FORMAT,
        task=kind.task.name,
        kind=kind.copy_code(folder / "code"),
        settings=model.settings.model_dump(mode="json"),
    ).write(folder / "model.json")
    save_weights(model, folder / "weights.safetensors")
    model.data.save(folder / "data")


def load_answers(folder: Path) -> Answers:
    if _Format.read(folder / "model.json").format > FORMAT:
        raise UserError("this model was saved by a newer bakeoff. Upgrade to load it.")
    manifest = Manifest.read(folder / "model.json")
    task = find_task(manifest.task)
    kind = Kind.find(task, manifest.kind, folder / "code")
    data = task.features.Data.load(folder / "data")
    return task.queries.Answers(
        load_weights(kind, manifest.settings, data, folder / "weights.safetensors")
    )
