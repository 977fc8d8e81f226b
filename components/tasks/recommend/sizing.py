"""Fits a proposal's split and models to the shape of a log."""

from typing import Any

import pandas as pd

from bakeoff.components.tasks.recommend.corpus import FIRST_CLOCK_YEAR

SHORT_HISTORY = 10  # events
MANY_USERS = 2000
FEWEST_RETURNING = 200  # users with events both before and after each cut in time
MANY_EVENTS = 1_000_000
EVENTS_TO_SEE = 30_000_000  # in all the epochs of a network, on a large log
LARGEST_EASE = 20_000  # users or items, whichever are fewer
PARTS_OF_THE_HYBRID = {"birnn", "cnn", "autoencoder"}
NETWORKS = {"hybrid", "ncf"}


def is_shop_like(events: pd.DataFrame) -> bool:
    """Many short histories on one clock, and enough users who return to score a split by date."""
    if "time" not in events or not events["time"].max().year >= FIRST_CLOCK_YEAR:
        return False
    spans = events.groupby("user")["time"].agg(["size", "min", "max"])
    cut, later = events["time"].quantile([0.7, 0.85], "lower")
    between = events["user"][events["time"].between(cut, later, "right")].unique()
    returning = min(
        (spans["min"].reindex(between) <= cut).sum(),
        ((spans["min"] <= later) & (spans["max"] > later)).sum(),
    )
    return bool(
        len(spans) >= MANY_USERS
        and spans["size"].median() < SHORT_HISTORY
        and returning >= FEWEST_RETURNING
    )


def sized(kinds: list[str], events: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """A large log needs fewer passes, and cannot afford every rival."""
    left_out: set[str] = set()
    if min(events["user"].nunique(), events["item"].nunique()) > LARGEST_EASE:
        left_out.add("ease")
    if len(events) <= MANY_EVENTS:
        return {kind: {} for kind in kinds if kind not in left_out}
    brief = {"epochs": max(min(EVENTS_TO_SEE // len(events), 12), 2), "batch_size": 1024}
    kept = (kind for kind in kinds if kind not in left_out | PARTS_OF_THE_HYBRID)
    return {kind: brief if kind in NETWORKS else {} for kind in kept}
