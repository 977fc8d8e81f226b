"""What training reports. Free of torch, so that any stage can read a learning curve."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bakeoff.components.records import Record


class Epoch(Record):
    epoch: int
    loss: float
    validation: float | None


@dataclass
class Trial:
    """One fit: what it is given, and what it leaves behind.

    `judge` scores the model as it now stands on validation rows. A refit on
    all the data has no judge, and runs for the `epochs` that its held-out twin found best.
    """

    seed: int = 0
    judge: Callable[[], float] | None = None
    sign: int = 1  # -1 where a lower score is better
    epochs: int | None = None
    checkpoint: Path | None = None  # named after all that the fit depends on
    curve: list[Epoch] = field(default_factory=list)
    device: str = "cpu"
