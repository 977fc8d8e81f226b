"""What every classifier is: a model that gives a logit for each class of some pictures."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.classes import Floats, best_sharpness
from bakeoff.components.tasks.classify.album import Album, Pixels
from bakeoff.components.tasks.model import CALIBRATION, Model, S
from bakeoff.components.tasks.tally import Ints

if TYPE_CHECKING:
    from bakeoff.components.tasks.classify.features import Features

PIXELS_AT_ONCE = 2**19


def pictures_at_once(size: int) -> int:
    return max(PIXELS_AT_ONCE // size**2, 8)


def batches(album: Album) -> Iterator[Pixels]:
    step = pictures_at_once(album.size)
    return (album.pixels[album.rows[first : first + step]] for first in range(0, len(album), step))


class Classifier(Model[S, Album]):
    requires = ["pillow"]

    @abstractmethod
    def logits(self, pixels: Pixels) -> Floats:
        """[pictures, classes]"""

    def evidence(self, pixels: Pixels, classes: Ints) -> Floats | None:
        """[pictures, height, width] how much each region speaks for the picture's given class."""
        return None

    def chances(self, pixels: Pixels) -> Floats:
        logits = self.logits(pixels)
        if not np.isfinite(logits).all():
            raise UserError("the model gave scores that are not finite")
        return np.asarray(softmax(logits * float(self.weights.get(CALIBRATION, [1])[0]), axis=1))

    def calibrate(self, features: "Features") -> None:
        album = features.held_out("validation")
        logits = np.concatenate([self.logits(pixels) for pixels in batches(album)])
        self.weights[CALIBRATION] = np.array([best_sharpness(logits, album.labels)])
