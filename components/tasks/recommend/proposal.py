"""Proposes a dataset's settings and models from a look at the user's files."""

import logging
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.columns import as_numbers
from bakeoff.components.sources.reader import find_header, header_key, read_table
from bakeoff.components.sources.roles import DATE, first_header, refuse_other_roles, undecided
from bakeoff.components.tasks.recommend import RECOMMEND
from bakeoff.components.tasks.recommend.events import MAX_TYPES
from bakeoff.components.tasks.recommend.roles import USUAL_HEADERS
from bakeoff.components.tasks.task import Inputs, Proposal

log = logging.getLogger(__name__)
PURCHASE = re.compile(r"purchas|buy|bought|order|transaction", re.IGNORECASE)
BROWSING = re.compile(r"view|click|cart|basket", re.IGNORECASE)
SAMPLE_ROWS = 10_000
PROSE_WORDS = 12  # a column with this many words a cell is text, not a list of tags


def propose(inputs: Inputs, spell: Callable[[Path], str]) -> Proposal:
    settings = propose_tables(inputs, spell, ["user", "item"], ["rating", "time", "type"])
    described = settings.get("items", {}).keys() - {"source", "item"}
    has_input = {
        "content": described,
        "cnn": inputs.images or described & {"title", "text"},
        "recent": "time" in settings["events"],
    }
    return Proposal(settings, [kind for kind in RECOMMEND.models if has_input.get(kind, True)])


def propose_tables(
    inputs: Inputs, spell: Callable[[Path], str], needed: list[str], optional: list[str]
) -> dict[str, Any]:
    """`spell` gives the form in which a path is to stand in params.yaml."""
    refuse_other_roles(inputs.columns, [*needed, *optional, "title"])
    table = read_table(inputs.data)
    events: dict[str, Any] = {"source": spell(inputs.data)}
    for role in *needed, *optional:
        if header := _header(role, table, inputs.data, inputs.columns):
            events[role] = header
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
    settings: dict[str, Any] = {"events": events}
    if inputs.items:
        found = _item_roles(inputs.items, events["item"], inputs.columns)
        settings["items"] = {"source": spell(inputs.items), **found}
    if inputs.images:
        settings["images"] = {"source": spell(inputs.images)}
    return settings


def _header(role: str, table: pd.DataFrame, file: Path, chosen: Mapping[str, str]) -> str | None:
    if role in chosen:
        return find_header(chosen[role], table.columns, str(file))
    matches = [header for header in table.columns if header_key(header) in USUAL_HEADERS[role]]
    sample = table.head(SAMPLE_ROWS).items()
    matches = matches or [str(name) for name, cells in sample if _could_be(role, str(name), cells)]
    if len(matches) > 1:
        raise undecided(role, matches, file)
    return matches[0] if matches else None


def _could_be(role: str, header: str, cells: "pd.Series[str]") -> bool:
    """Judge a column whose header is none of the usual ones."""
    if role == "time":
        return (
            header_key(header).endswith(("timestamp", "date")) or cells.str.match(DATE).mean() > 0.9
        )
    if role == "type":
        return 1 < cells.nunique() <= MAX_TYPES and bool(cells.str.contains(BROWSING).any())
    names_the_item = role == "title" and header_key(header) in USUAL_HEADERS["item"]
    return names_the_item and bool(cells.str.contains(" ").any())


def _item_roles(file: Path, events_key: str, chosen: Mapping[str, str]) -> dict[str, Any]:
    table = read_table(file)
    key = first_header(table.columns, [events_key, "id", *USUAL_HEADERS["item"]])
    if not key:
        raise UserError(f"{file} has no column '{events_key}' to say which item each row is")
    title = _header("title", table.drop(columns=key), file, chosen)
    text, tags, numbers = [], {}, []
    for header in table.columns.drop([key, title], errors="ignore").unique():
        cells = table[find_header(header, table.columns, str(file))].dropna()
        if cells.nunique() < 2 or header.endswith(("Id", "ID", "_id", " id")):
            continue
        if as_numbers(cells).notna().mean() > 0.9:
            numbers.append(header)
        elif cells.str.contains("|", regex=False).mean() > 0.05:
            tags[header] = "|"
        elif cells.str.count(r"\S+").mean() >= PROSE_WORDS:
            text.append(header)
        elif (parts := cells.str.split(",").explode().str.strip()).duplicated().mean() > 0.05:
            tags[header] = "," if len(parts) > len(cells) else "|"
    # The first tag column is the one that the CNN learns to predict: put the broadest there.
    tags = dict(sorted(tags.items(), key=lambda pair: "genre" not in pair[0].casefold()))
    roles = {"item": key, "title": title, "text": text, "tags": tags, "numbers": numbers}
    return {role: value for role, value in roles.items() if value}
