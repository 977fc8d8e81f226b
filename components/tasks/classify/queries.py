"""The one implementation of `classify`, for the command line, Python and the pyfunc."""

import base64
import binascii
import io
import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from pydantic import PositiveInt

from bakeoff.components.errors import UserError
from bakeoff.components.settings import Settings
from bakeoff.components.sources.folders import image_files
from bakeoff.components.sources.images import as_rgb
from bakeoff.components.tasks.classify.heat import Heat
from bakeoff.components.tasks.classify.models.base import Classifier, pictures_at_once
from bakeoff.components.tasks.task import Interface

log = logging.getLogger(__name__)
INTERFACE = Interface(
    inputs={"image": bytes, "path": str},
    outputs={"path": str, "label": str, "confidence": float},
    options={"k": 1, "explain": False},
)
BOX = ["left", "top", "right", "bottom"]
HEAT_MAP_SIDE = 448
SHOWN_FAULTS = 5
Picture = str | PathLike[str] | bytes | Image.Image
Named = tuple[str, Path | bytes | Image.Image]


class Options(Settings):
    k: PositiveInt = 1
    explain: bool = False


class Answers:
    def __init__(self, model: Classifier[Any]) -> None:
        self.model = model
        self.classes = np.array(model.data.classes)

    def classify(
        self, pictures: Picture | Iterable[Picture], k: int = 1, explain: bool = False
    ) -> pd.DataFrame:
        """The `k` likeliest classes of files, folders of them, files' bytes or Pillow images.

        `explain` adds the box, in pixels of the upright picture, and a `heat_map` as a PNG's bytes.
        A picture that cannot be read has no label, and its row has the `error`.
        """
        pictures = pictures.read() if isinstance(pictures, io.IOBase) else pictures
        listed = (
            [pictures] if isinstance(pictures, str | PathLike | bytes | Image.Image) else pictures
        )
        named = [each for number, one in enumerate(listed) for each in _named(number, one)]
        return self._answer(named, Options.given({"k": k, "explain": explain}))

    def predict(self, request: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """`image` has each file's bytes. `path` only names its row: a request reads no file."""
        if "image" not in request:
            raise UserError("the request needs a column `image`, with the bytes of each file")
        names = request.reset_index(drop=True).reindex(columns=["path"])["path"].astype(object)
        names = names.fillna(names.index.to_series())
        named = [
            (str(name), _content(each)) for name, each in zip(names, request["image"], strict=True)
        ]
        return self._answer(list(named), Options.given(options))

    def _answer(self, named: list[Named], options: Options) -> pd.DataFrame:
        if not named:
            raise UserError("no picture was given")
        step = pictures_at_once(self.model.data.size)
        with ThreadPoolExecutor() as pool:
            batches = (named[first : first + step] for first in range(0, len(named), step))
            answer = pd.concat([self._batch(each, options, pool) for each in batches])
        faults = answer.dropna(subset="error")
        told = "\n".join((faults["path"] + ": " + faults["error"])[:SHOWN_FAULTS])
        if len(faults) == len(answer):
            raise UserError(told)
        if len(faults):
            log.warning("%d pictures could not be read, and have no label:\n%s", len(faults), told)
        unwanted = ["rank"] * (options.k == 1) + ["error"] * faults.empty
        return answer.drop(columns=unwanted).reset_index(drop=True)

    def _batch(
        self, named: list[Named], options: Options, pool: ThreadPoolExecutor
    ) -> pd.DataFrame:
        size = self.model.data.size
        pixels = np.zeros((len(named), size, size, 3), np.uint8)

        def decode(row: int) -> str | None:
            try:
                pixels[row] = np.asarray(as_rgb(_read(named[row][1]), (size, size)))
            except UserError as error:
                return str(error)
            return None

        # Threads only get in each other's way over thumbnails.
        errors = list((pool.map if size > 40 else map)(decode, range(len(named))))
        files = pd.DataFrame({"path": [name for name, _ in named], "error": errors}, dtype="str")
        good = np.flatnonzero(files["error"].isna())
        chances = self.model.chances(pixels)[good]
        top = np.argsort(-chances, axis=1, kind="stable")[:, : options.k]
        found = pd.DataFrame(
            {
                "label": self.classes[top.ravel()],
                "confidence": np.take_along_axis(chances, top, 1).ravel().astype(float),
                "rank": pd.array(np.tile(np.arange(top.shape[1]) + 1, len(top)), "Int64"),
            },
            index=good.repeat(top.shape[1]),
        )
        if options.explain and len(good):
            evidence = self.model.evidence(pixels[found.index], top.ravel())
            if evidence is None:
                raise UserError("this kind of model cannot show where it looks")
            sources = [named[row][1] for row in found.index]
            drawn = pd.DataFrame(pool.map(_explained, sources, evidence), found.index)
            found[[*BOX, "heat_map"]] = drawn.astype(dict.fromkeys(range(len(BOX)), "Int64"))
        return files[["path"]].join(found).join(files["error"])


def _named(number: int, picture: Picture) -> list[Named]:
    if isinstance(picture, bytes | Image.Image):
        return [(str(number), picture)]
    if not isinstance(picture, str | PathLike):
        raise UserError(
            f"a picture is a path, bytes or a Pillow image, not {type(picture).__name__}"
        )
    path = Path(picture)
    if not path.exists():
        raise UserError(f"{path}: there is no such file or folder")
    return [(str(file), file) for file in (image_files(path) if path.is_dir() else [path])]


def _content(image: object) -> bytes:
    """Over HTTP, bytes travel as base64."""
    try:
        return base64.b64decode(image) if isinstance(image, str) else bytes(memoryview(image))  # type: ignore[arg-type]
    except (binascii.Error, TypeError, ValueError):
        return b""


def _read(source: Path | bytes | Image.Image) -> bytes | Image.Image:
    try:
        return source.read_bytes() if isinstance(source, Path) else source
    except OSError as error:
        raise UserError(f"it cannot be read ({error.strerror})") from None


def _explained(source: Path | bytes | Image.Image, evidence: Any) -> tuple[Any, ...]:
    picture, heat, content = as_rgb(_read(source)), Heat.of(evidence), io.BytesIO()
    heat.over(picture, HEAT_MAP_SIDE).save(content, "PNG", compress_level=1)
    return *heat.box(*picture.size), content.getvalue()
