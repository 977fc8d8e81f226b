"""What every classifier is: a model that gives a logit for each class of some pictures."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from bakeoff.components.tasks.classes import ClassModel, Floats
from bakeoff.components.tasks.classify.album import Album, Pixels
from bakeoff.components.tasks.model import S
from bakeoff.components.tasks.tally import Ints

if TYPE_CHECKING:
    from bakeoff.components.tasks.classify.features import Features

PIXELS_AT_ONCE = 2**19


def pictures_at_once(size: int) -> int:
    return max(PIXELS_AT_ONCE // size**2, 8)


def batches(album: Album) -> Iterator[Pixels]:
    step = pictures_at_once(album.size)
    return (album.pixels[album.rows[first : first + step]] for first in range(0, len(album), step))


class Classifier(ClassModel[S, Album]):
    requires = ["pillow", "pi-heif"]

    @abstractmethod
    def logits(self, pixels: Pixels) -> Floats:
        """[pictures, classes]"""

    def evidence(self, pixels: Pixels, classes: Ints) -> Floats | None:
        """[pictures, height, width] how much each region speaks for the picture's given class."""
        return None

    def chances(self, pixels: Pixels) -> Floats:
        return self.calibrated(self.logits(pixels))

    def calibrate(self, features: "Features") -> None:
        album = features.held_out("validation")
        logits = np.concatenate([self.logits(pixels) for pixels in batches(album)])
        self.scale_to(logits, album.labels)
