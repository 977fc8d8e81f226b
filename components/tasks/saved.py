"""A model as a folder that needs nothing else. Nothing in it is pickled.

model.json            the format, task, kind and settings
weights.safetensors   what was learned
data/                 what the task needs to answer, such as ids and histories
code/                 the source of a user's own model
members/0/ ...        a blend's members, each like this folder but without data/
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.tasks import find_task
from bakeoff.components.tasks.blend import Blend
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.model import Model
from bakeoff.components.tasks.task import Answers, Data, Task

FORMAT = 1


class _Format(Record):
    format: int


class Manifest(_Format):
    task: str
    kind: str
    settings: dict[str, Any]
    members: int
    requires: list[str] = []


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


def save_model(
    model: Model[Any, Any], kind: Kind, folder: Path, member_kinds: Sequence[Kind] = ()
) -> None:
    _save_part(model, kind, folder)
    members = model.members if isinstance(model, Blend) else ()
    for number, (member, member_kind) in enumerate(zip(members, member_kinds, strict=True)):
        _save_part(member, member_kind, folder / "members" / str(number))
    model.data.save(folder / "data")


def _save_part(model: Model[Any, Any], kind: Kind, folder: Path) -> None:
    Manifest(
        format=FORMAT,
        task=kind.task.name,
        kind=kind.copy_code(folder / "code"),
        settings=model.settings.model_dump(mode="json"),
        members=len(model.members) if isinstance(model, Blend) else 0,
        requires=model.requires,
    ).write(folder / "model.json")
    save_weights(model, folder / "weights.safetensors")


def load_answers(folder: Path) -> Answers:
    model = load_model(folder)
    return find_task(Manifest.read(folder / "model.json").task).queries.Answers(model)


def load_model(folder: Path) -> Model[Any, Any]:
    if _Format.read(folder / "model.json").format > FORMAT:
        raise UserError("this model was saved by a newer bakeoff. Upgrade to load it.")
    task = find_task(Manifest.read(folder / "model.json").task)
    return _load_part(task, task.features.Data.load(folder / "data"), folder)


def _load_part(task: Task, data: Data, folder: Path) -> Model[Any, Any]:
    manifest = Manifest.read(folder / "model.json")
    kind = Kind.find(task, manifest.kind, folder / "code")
    model = load_weights(kind, manifest.settings, data, folder / "weights.safetensors")
    if isinstance(model, Blend):
        folders = (folder / "members" / str(number) for number in range(manifest.members))
        model.members = [_load_part(task, data, each) for each in folders]
    return model
