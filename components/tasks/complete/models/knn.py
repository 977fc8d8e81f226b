"""The vote of the training records that agree most with a record's given cells.

Agreement in a field counts by how much that field tells of the one to fill.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from pydantic import NonNegativeFloat, PositiveInt

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.complete.codebook import HOLE, Codes
from bakeoff.components.tasks.complete.models.base import Chances, Completer
from bakeoff.components.tasks.model import ModelSettings

MOST_RECORDS = 20_000  # the latest distinct ones
PAIRS_AT_ONCE = 2**21


class KNNSettings(ModelSettings):
    SPACE = {"neighbours": [10, 25, 50, 100, 200], "sharpness": (1, 30)}

    neighbours: PositiveInt = 50  # distinct records; each votes as often as it occurs
    sharpness: NonNegativeFloat = 8  # how fast a vote fades with disagreement


class KNN(Completer[KNNSettings]):
    Settings = KNNSettings

    def fit(self, trial: Trial) -> None:
        latest_first = pd.DataFrame(self.data.codes[::-1]).value_counts(sort=False)[:MOST_RECORDS]
        self.weights = {
            "records": latest_first.index.to_frame().to_numpy(np.int32),
            "counts": latest_first.to_numpy(np.float32),
            "relevance": _relevance(self.data.codes[-MOST_RECORDS:]),
        }

    def chances(self, codes: Codes) -> Iterator[Chances]:
        for field, size in enumerate(self.data.book.sizes):
            asked, back = np.unique(codes[codes[:, field] == HOLE], axis=0, return_inverse=True)
            votes = np.zeros((len(asked), size), np.float32)
            step = max(PAIRS_AT_ONCE // len(self.weights["counts"]), 1)
            for first in range(0, len(asked) if size else 0, step):
                votes[first : first + step] = self._votes(asked[first : first + step], field, size)
            yield Chances(votes[back.ravel()])

    def _votes(self, asked: Codes, field: int, size: int) -> np.ndarray:
        records, counts = self.weights["records"], self.weights["counts"]
        usable = (records[:, field] != HOLE) & (records[:, field] < size)
        if not usable.any():
            return np.full((len(asked), size), 1 / size)
        columns, counts = np.ascontiguousarray(records[usable].T), counts[usable]
        asked = np.where(asked == HOLE, HOLE - 1, asked).astype(np.int32)  # holes do not agree
        # Among equals, the commoner record is the nearer.
        agreement = np.tile(1e-4 * np.log(counts), (len(asked), 1))
        for other, relevance in enumerate(self.weights["relevance"][field]):
            if other != field:
                agreement += relevance * (asked[:, other, None] == columns[other])
        top, nearest = torch.as_tensor(agreement).topk(min(self.settings.neighbours, len(counts)))
        weights = (self.settings.sharpness * top + torch.as_tensor(counts)[nearest].log()).softmax(
            1
        )
        values = torch.as_tensor(columns[field], dtype=torch.int64)[nearest]
        return torch.zeros(len(asked), size).scatter_add(1, values, weights).numpy()


def _relevance(codes: Codes) -> np.ndarray:
    """[fields, fields] mutual information beyond chance, as shares of each row's total."""
    shuffled = np.random.default_rng(0).permutation(codes)

    def entropy(one: Codes, other: Codes) -> float:
        shares = np.unique_counts((one + 1) << 32 | (other + 1)).counts / len(one)
        return float(-(shares * np.log(shares)).sum())

    fields = range(codes.shape[1])
    told = np.array(
        [
            [
                entropy(codes[:, a], shuffled[:, b]) - entropy(codes[:, a], codes[:, b])
                for b in fields
            ]
            for a in fields
        ]
    )
    told = told.clip(min=1e-4) * (1 - np.eye(len(told)))
    return np.asarray(told / told.sum(1, keepdims=True).clip(min=1e-9), np.float32)
