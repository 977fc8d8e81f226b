"""Where a dataset stands: its last evaluation, what is live, and what the gate last decided."""

from dataclasses import dataclass

from bakeoff.components.params import Dataset
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tracking.champion import (
    Challenger,
    Champion,
    find_challenger,
    find_champion,
)
from bakeoff.components.tracking.store import Store


@dataclass(frozen=True)
class Status:
    evaluation: Evaluation | None
    champion: Champion | None
    challenger: Challenger | None

    @property
    def passed_over(self) -> Challenger | None:
        """The latest winner, if the gate has kept it back and nobody has overruled that."""
        challenger, live = self.challenger, self.champion and self.champion.version
        waits = (
            challenger and challenger.decision.verdict != "promoted" and challenger.version != live
        )
        return challenger if waits else None


def read_status(store: Store, dataset: Dataset) -> Status:
    file = dataset.outputs.evaluation
    evaluation = Evaluation.read(file) if file.exists() else None
    return Status(
        evaluation, find_champion(store, dataset.name), find_challenger(store, dataset.name)
    )
