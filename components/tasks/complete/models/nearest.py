"""A rule: dates are copied from the nearest row that has them, and the rest get the mode.

Any other field is copied too, if in the training records that is right more often than the mode.
"""

from collections.abc import Iterator

import numpy as np
import torch

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.complete.codebook import HOLE, Codes
from bakeoff.components.tasks.complete.models.base import Chances
from bakeoff.components.tasks.complete.models.mode import Mode
from bakeoff.components.tasks.complete.neighbours import Neighbours


class Nearest(Mode):
    def fit(self, trial: Trial) -> None:
        super().fit(trial)
        codes, fields = self.data.codes, self.data.book.fields
        given = codes != HOLE
        alike = ((_nearest(codes) == codes) & given).sum(0) / given.sum(0).clip(min=1)
        modes = [self.weights[f"shares.{field}"].max(initial=0) for field in range(len(fields))]
        copied = (alike > modes) | [field.is_time for field in fields]
        self.weights["copying"] = np.where(copied, alike.clip(min=0.5), 0).astype(np.float32)

    def chances(self, codes: Codes) -> Iterator[Chances]:
        nearest = _nearest(codes)
        for field, mode in enumerate(super().chances(codes)):
            copies = nearest[codes[:, field] == HOLE, field, None]
            copying = self.weights["copying"][field] * (copies != HOLE)
            yield Chances(mode.known * (1 - copying), copies, copying)


def _nearest(codes: Codes) -> Codes:
    around = Neighbours.of(torch.as_tensor(codes))
    return around.codes.gather(-1, around.nearness.argmax(-1, keepdim=True))[..., 0].numpy()
