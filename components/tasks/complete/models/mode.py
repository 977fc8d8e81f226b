"""The naive baseline: each field's commonest value, or a number's median."""

from collections.abc import Iterator

import numpy as np

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.complete.codebook import HOLE, Codes
from bakeoff.components.tasks.complete.models.base import Chances, Completer
from bakeoff.components.tasks.model import ModelSettings


class Mode(Completer[ModelSettings]):
    def fit(self, trial: Trial) -> None:
        for field in range(len(self.data.book.fields)):
            counts = self.data.counts(field)
            self.weights[f"shares.{field}"] = counts / max(counts.sum(), 1)

    def chances(self, codes: Codes) -> Iterator[Chances]:
        for field, holes in enumerate((codes == HOLE).sum(0)):
            shares = self.weights[f"shares.{field}"]
            yield Chances(np.broadcast_to(shares, (holes, len(shares))))
