"""Proposes a `classify` dataset's settings and models, from class folders or a table of labels."""

import logging
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from bakeoff.components.errors import UserError
from bakeoff.components.sources.folders import image_files
from bakeoff.components.sources.images import as_rgb
from bakeoff.components.sources.reader import read_table
from bakeoff.components.sources.roles import choose_header, refuse_other_roles
from bakeoff.components.tasks.classify.labels import filed
from bakeoff.components.tasks.task import Inputs, Proposal

log = logging.getLogger(__name__)
USUAL_HEADERS = {
    "path": [
        "path",
        "filepath",
        "file",
        "filename",
        "image",
        "imagepath",
        "imageid",
        "photo",
        "id",
    ],
    "label": ["label", "class", "category", "target", "classname"],
}
SAMPLE = 30
SHOWN_CLASSES = 12
SCRATCH_SIZE = 64
PHOTO_SIZE = 224


def propose(inputs: Inputs, spell: Callable[[Path], str]) -> Proposal:
    inputs.refuse("items", "users", "stations", *(["images"] if inputs.data.is_dir() else []))
    refuse_other_roles(inputs.columns, [] if inputs.data.is_dir() else list(USUAL_HEADERS))
    folder = inputs.data if inputs.data.is_dir() else inputs.images or inputs.data.parent
    files = image_files(folder)
    side = _typical_side(files)
    has_extra = find_spec("transformers") is not None
    pretrained = side > SCRATCH_SIZE and has_extra
    if side > SCRATCH_SIZE and not has_extra:
        log.warning("For photos, install bakeoff's `pretrained` extra: it is far more accurate.")
    size = int(np.clip(side, 8, PHOTO_SIZE if pretrained else SCRATCH_SIZE))
    settings: dict[str, Any] = {"images": {"source": spell(folder), "size": size}}
    if not inputs.data.is_dir():
        settings["labels"] = {"source": spell(inputs.data), **_roles(inputs)}
    else:
        _tell_classes(folder, files)
    kinds = ["attention_cnn", "cnn", "resnet"] + ["pretrained"] * pretrained
    return Proposal(settings, {kind: {} for kind in kinds})


def _tell_classes(folder: Path, files: list[Path]) -> None:
    counts = filed([file.relative_to(folder).as_posix() for file in files])["label"].value_counts()
    if len(counts) < 2:
        raise UserError(
            f"{folder} needs a folder of pictures for each of two or more classes. "
            "For a table of labels, give --data TABLE --images FOLDER."
        )
    shown = ", ".join(f"{name} ({count:,})" for name, count in counts[:SHOWN_CLASSES].items())
    log.warning("%d classes: %s%s", len(counts), shown, ", ..." * (len(counts) > SHOWN_CLASSES))


def _typical_side(files: list[Path]) -> int:
    sides = []
    for file in files[:: max(len(files) // SAMPLE, 1)]:
        with suppress(UserError, OSError):
            sides.append(max(as_rgb(file.read_bytes()).size))
    if not sides:
        raise UserError(f"{files[0]} and the files beside it are not images that can be read")
    return int(np.median(sides))


def _roles(inputs: Inputs) -> dict[str, str]:
    headers = list(read_table(inputs.data).columns)
    path = choose_header("path", USUAL_HEADERS["path"], headers, inputs.data, inputs.columns)
    headers.remove(path)
    usual = headers if len(headers) == 1 else USUAL_HEADERS["label"]
    return {
        "path": path,
        "label": choose_header("label", usual, headers, inputs.data, inputs.columns),
    }
