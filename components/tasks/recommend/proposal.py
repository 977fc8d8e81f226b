"""Proposes a dataset's settings and models from a look at the user's files."""

import logging
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.columns import NO_VALUE, lengthened, typed
from bakeoff.components.sources.numbers import as_numbers
from bakeoff.components.sources.reader import header_key, read_table
from bakeoff.components.sources.roles import refuse_other_roles, undecided
from bakeoff.components.sources.schema import Table, WideTable
from bakeoff.components.tasks.recommend import RECOMMEND
from bakeoff.components.tasks.recommend.roles import guess_header
from bakeoff.components.tasks.recommend.schema import Events
from bakeoff.components.tasks.recommend.sides import (
    PLACE_ROLES,
    describe_items,
    describe_stations,
    describe_users,
)
from bakeoff.components.tasks.recommend.sizing import is_shop_like, sized
from bakeoff.components.tasks.task import Inputs, Proposal

log = logging.getLogger(__name__)
PURCHASE = re.compile(r"purchas|buy|bought|order|transaction", re.IGNORECASE)
COMMON_ZEROS = 0.2
MOST_TOLERATED = 0.6
FEWEST_WIDE = 3  # items


def propose(inputs: Inputs, spell: Callable[[Path], str]) -> Proposal:
    settings, events = propose_tables(inputs, spell, ["user", "item"], ["rating", "time", "type"])
    described = settings.get("items", {}).keys() - {"source", "item"}
    has_input = {
        "content": described,
        "cnn": inputs.images or described & {"title", "text"},
        "recent": "time" in settings["events"],
    }
    kinds = [kind for kind in RECOMMEND.models if has_input.get(kind, True)]
    return Proposal(settings, sized(kinds, events))


def propose_tables(
    inputs: Inputs,
    spell: Callable[[Path], str],
    needed: list[str],
    optional: list[str],
    other_roles: Sequence[str] = (),
) -> tuple[dict[str, Any], pd.DataFrame]:
    """The settings, and the typed events. `spell` gives a path as it is to stand in params.yaml."""
    roles = [*needed, *optional, "time_format", "title", "category", *PLACE_ROLES, *other_roles]
    refuse_other_roles(inputs.columns, roles)
    table = read_table(inputs.data)
    events = _events(inputs, table, needed, optional)
    settings: dict[str, Any] = {"events": {"source": spell(inputs.data), **events}}
    places: dict[str, Any] = {}
    if inputs.items:
        ids = table[events["item"]] if "item" in events else table.columns.to_series()
        found, places = describe_items(
            inputs.items, events.get("item", "item"), ids, inputs.columns
        )
        settings["items"] = {"source": spell(inputs.items), **found}
    if inputs.images:
        settings["images"] = {"source": spell(inputs.images)}
    if inputs.users:
        found = describe_users(inputs.users, events["user"], table[events["user"]])
        settings["users"] = {"source": spell(inputs.users), **found}
    if places := _with_stations(places, inputs.stations, spell):
        settings["places"] = places
    if "time_format" in inputs.columns:
        settings["events"]["time_format"] = events["time_format"] = inputs.columns["time_format"]
    schema = Events.given(events | {"source": str(inputs.data)}).table()
    rows = typed(lengthened(table, schema) if isinstance(schema, WideTable) else table, schema)
    if tolerated := _tolerances(rows, schema, needed):
        settings["validation"] = {"tolerate": tolerated}
    if is_shop_like(rows):
        log.warning("Many short histories over one period: the split is by date, as live use is.")
        settings["split"] = {"by": "date"}
    return settings, rows


def _tolerances(rows: pd.DataFrame, schema: Table, needed: list[str]) -> dict[str, int]:
    """Real logs have guests' orders with no customer, and lines with no rating."""
    found = {}
    for column in schema.columns:
        empty = rows[column.name].isna()
        if (
            column.name in needed
            and column.unreadable in rows
            and rows[column.unreadable].notna().any()
        ):
            continue  # a cell that is there and cannot be read is for the user to look at
        if column.name in needed and 0 < empty.mean() < MOST_TOLERATED:
            log.warning(
                "%s rows have no '%s'. They will be left out.", f"{empty.sum():,}", column.header
            )
            found[column.header] = min(math.ceil(150 * empty.mean()), 100)
    return found


def _events(
    inputs: Inputs, table: pd.DataFrame, needed: list[str], optional: list[str]
) -> dict[str, Any]:
    events: dict[str, Any] = {}
    for role in *needed, *optional:
        if header := guess_header(role, table, inputs.data, inputs.columns):
            events[role] = header
        elif role == "item" and (wide := _as_wide(table, events["user"], inputs.items)):
            log.warning("The table is read as wide: a column of ratings for each item.")
            return events | wide
        elif role in needed:
            raise undecided(role, list(table.columns), inputs.data)
    if unused := [header for header in table.columns if header not in events.values()]:
        log.warning("Left out, as they have no role: %s", ", ".join(unused))
    if "time" not in events:
        log.warning(
            "No time column was found, so events have no order. --column time=NAME sets it."
        )
    if "type" in events:
        types = sorted(table[events["type"]].dropna().str.casefold().unique())
        events["predict"] = [name for name in types if PURCHASE.match(name)] or types
    return events


def _as_wide(table: pd.DataFrame, user: str, items: Path | None) -> dict[str, Any] | None:
    """Each user has one row, and most of the other columns hold numbers on one scale."""
    rest = table.drop(columns=user)
    numbers = rest.apply(as_numbers)
    numeric = (
        numbers.count()
        >= rest.mask(rest.apply(lambda cells: cells.str.lower().isin(NO_VALUE))).count() * 0.9
    )
    top = numbers.max().fillna(0)
    rated = (
        numeric & (top <= 2 * top[numeric].median()) & ~rest.columns.map(header_key).isin(["age"])
    )
    if not table[user].dropna().is_unique or rated.sum() < max(FEWEST_WIDE, len(rated) / 2):
        return None
    if items is not None and (listed := rest.columns.isin(read_table(items).stack())).mean() > 0.5:
        rated &= listed
    wide: dict[str, Any] = {"wide": True, "skip": list(rest.columns[~rated])}
    ratings = numbers.loc[:, rated]
    if (ratings == 0).to_numpy().mean() > COMMON_ZEROS and ratings[ratings > 0].min(
        axis=None
    ) >= 0.5:
        log.warning("0 is taken to mean no rating. If it is one, remove `unrated`.")
        wide["unrated"] = 0
    return {key: value for key, value in wide.items() if value != []}


def _with_stations(
    places: dict[str, Any], file: Path | None, spell: Callable[[Path], str]
) -> dict[str, Any]:
    if file is None:
        if "station" in places:
            log.warning("The items have stations. For routes by train, give --stations FILE.")
        return (
            {role: header for role, header in places.items() if role not in ("station", "walk")}
            if "lat" in places
            else {}
        )
    if not places:
        raise UserError("--stations needs --items with each place's station, or its lat and lon")
    if file.suffix.lower() == ".zip":
        return places | {"gtfs": spell(file)}
    return places | {"stations": {"source": spell(file), **describe_stations(file)}}
