"""A training batch of a network that reads histories, as it stands on the device."""

from typing import Any, NamedTuple

from torch import Tensor

from bakeoff.components.nn.courier import Courier
from bakeoff.components.tasks.recommend.histories import Ints
from bakeoff.components.tasks.recommend.models.past import Packed
from bakeoff.components.tasks.recommend.models.towers import Content


class Places(NamedTuple):
    """Cells of an array of scores, each with a value."""

    rows: Tensor
    columns: Tensor
    values: Tensor

    @classmethod
    def of(
        cls, kind: str, rows: Ints, columns: Ints, values: Any, send: Courier, filler: int = -1
    ) -> "Places":
        return cls(
            send.padded(kind, rows), send.padded(kind, columns, filler), send.padded(kind, values)
        )


class Batch(NamedTuple):
    past: Packed
    fresh: tuple[Content, ...]  # none without a CNN
    candidates: Tensor
    log_chances: Tensor  # [candidates], and infinite for padding
    seen: tuple[Tensor, Tensor]  # rows and columns
    answers: Places  # with their weights
    returns: tuple[Places, ...]  # none without a bonus for returning; with the bonus's number
    more: tuple[Any, ...] = ()  # for a subclass's objective


def cells(scores: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Positions in the flattened scores. Row 0 and column -1 is the last, which is padding."""
    return (rows * scores.shape[1] + columns) % scores.numel()
