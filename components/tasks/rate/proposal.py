"""Proposes a `rate` dataset's settings and models."""

from collections.abc import Callable
from pathlib import Path

from bakeoff.components.sources.reader import read_table
from bakeoff.components.tasks.rate import RATE
from bakeoff.components.tasks.recommend.proposal import propose_tables
from bakeoff.components.tasks.recommend.split import MIN_EVENTS
from bakeoff.components.tasks.task import Inputs, Proposal


def propose(inputs: Inputs, spell: Callable[[Path], str]) -> Proposal:
    tables = propose_tables(inputs, spell, needed=["user", "item", "rating"], optional=["time"])
    # Holding out each user's latest ratings would score only the few who have three or more.
    if read_table(inputs.data)[tables["events"]["user"]].value_counts().median() < MIN_EVENTS:
        tables["split"] = {"by": "random"}
    return Proposal(tables, list(RATE.models))
