"""Proposes a `rate` dataset's settings and models."""

from collections.abc import Callable
from pathlib import Path

from bakeoff.components.tasks.rate import RATE
from bakeoff.components.tasks.recommend.proposal import propose_tables
from bakeoff.components.tasks.task import Inputs, Proposal


def propose(inputs: Inputs, spell: Callable[[Path], str]) -> Proposal:
    tables = propose_tables(inputs, spell, needed=["user", "item", "rating"], optional=["time"])
    return Proposal(tables, list(RATE.models))
