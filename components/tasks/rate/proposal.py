"""Proposes a `rate` dataset's settings and models."""

from collections.abc import Callable
from pathlib import Path

from bakeoff.components.tasks.rate import RATE
from bakeoff.components.tasks.recommend.proposal import propose_tables
from bakeoff.components.tasks.recommend.sizing import sized
from bakeoff.components.tasks.recommend.split import MIN_EVENTS
from bakeoff.components.tasks.task import Inputs, Proposal


def propose(inputs: Inputs, spell: Callable[[Path], str]) -> Proposal:
    settings, log = propose_tables(inputs, spell, ["user", "item", "rating"], ["time"])
    # Holding out each user's latest ratings would score only the few who have three or more.
    if "split" not in settings and log["user"].value_counts().median() < MIN_EVENTS:
        settings["split"] = {"by": "random"}
    return Proposal(settings, sized(list(RATE.models), log))
