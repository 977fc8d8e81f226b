"""What the report shows of a classifier besides its metrics."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from bakeoff.components.tasks.classes import ClassScores
from bakeoff.components.tasks.classify.features import Features
from bakeoff.components.tasks.classify.heat import Heat
from bakeoff.components.tasks.classify.models.base import Classifier
from bakeoff.components.tasks.results import Breakdown
from bakeoff.components.tasks.tally import Ints

SHOWN = 10
SIDE = 112


def breakdowns(model: Classifier[Any], features: Features, test: ClassScores) -> list[Breakdown]:
    return [test.by_class(features.everything.classes)]


def showcase(model: Classifier[Any], features: Features, test: ClassScores) -> dict[str, Any]:
    album, tally = features.held_out("test"), test.tally
    files = features.pictures.set_index("row")["file"]

    def cases(pictures: Ints) -> list[dict[str, Any]]:
        shown = []
        for each in pictures[:SHOWN]:
            pixels, guess = album.pixels[album.rows[[each]]], tally.guesses[[each]]
            picture, evidence = Image.fromarray(pixels[0]), model.evidence(pixels, guess)
            drawn = [picture.resize((SIDE, SIDE))]
            drawn += [] if evidence is None else [Heat.of(evidence[0]).over(picture, SIDE)]
            shown.append(
                {
                    "file": files[album.rows[each]],
                    "truth": album.classes[album.labels[each]],
                    "guess": album.classes[guess[0]],
                    "confidence": float(tally.confidence[each]),
                    "pictures": [_jpeg(image) for image in drawn],
                }
            )
        return shown

    right, wrong = np.flatnonzero(tally.right), np.flatnonzero(~tally.right)
    _, firsts = np.unique(tally.truth[right], return_index=True)
    return test.details(album.classes) | {
        "right": cases(np.concatenate([right[firsts], np.delete(right, firsts)])),
        "mistakes": cases(wrong[np.argsort(-tally.confidence[wrong])]),
    }


def _jpeg(image: Image.Image) -> str:
    content = io.BytesIO()
    image.save(content, "JPEG", quality=85)
    return base64.b64encode(content.getvalue()).decode()
