"""What the report shows of a profiler besides its metrics."""

from timeit import repeat
from typing import Any

from bakeoff.components.tasks.classes import ClassScores
from bakeoff.components.tasks.profile.features import Features
from bakeoff.components.tasks.profile.models.base import Profiler
from bakeoff.components.tasks.results import Breakdown


def breakdowns(model: Profiler[Any], features: Features, test: ClassScores) -> list[Breakdown]:
    def microseconds(most: int | None) -> float:
        past, _ = features.held_out("test", most)
        return 1e6 * min(repeat(lambda: model.chances(past), number=1, repeat=5)) / len(past)

    speed = Breakdown(
        title="Time per prediction",
        note="Microseconds, as the best of five tries on the machine that evaluated.",
        figures={"One user alone": microseconds(1), "All test users at once": microseconds(None)},
        counts=["One user alone"],
    )
    return [test.by_class(features.everything.types.names), speed]


def showcase(model: Profiler[Any], features: Features, test: ClassScores) -> dict[str, Any]:
    return test.details(features.everything.types.names)
