"""Proposes the roles of the columns in a table of items or users, and whether items are places."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.numbers import as_numbers
from bakeoff.components.sources.reader import find_header, header_key, read_table
from bakeoff.components.sources.roles import first_header
from bakeoff.components.tasks.recommend.roles import USUAL_HEADERS, guess_header

log = logging.getLogger(__name__)
PROSE_WORDS = 12  # a column with this many words a cell is text, not a list of tags
UNIT = re.compile(r"(?<=.)[ _]*[(\[]?(in )?(minutes|mins?|hours|hrs?)[)\]]?$", re.IGNORECASE)
LONGEST_IN_HOURS = 12
# What a column's header ends with.
COORDINATES = {"lat": ("lat", "latitude"), "lon": ("lon", "lng", "long", "longitude")}
PLACE_ROLES = COORDINATES | {
    "station": ("station", "stationid", "stationcode", "stopid"),
    "walk": ("walk", "walktime"),
    "stay": ("stay", "staytime", "duration", "visit"),
    "opens": ("opens", "open", "opening", "openingtime", "opentime"),
    "closes": ("closes", "close", "closing", "closingtime", "closetime"),
}
STATION_ROLES = COORDINATES | {"name": ("name",), "minutes": ("minutes", "ride"), "line": ("line",)}


def describe_items(
    file: Path, events_key: str, ids: "pd.Series[str]", chosen: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The items' roles, and those that they have as places."""
    table = read_table(file)
    key = _key(table, "item", events_key, ids, file)
    title = guess_header("title", table.drop(columns=key), file, chosen)
    places = _ending_roles(table.columns.drop(key), PLACE_ROLES, chosen, file)
    places = places if {"lat", "station"} & places.keys() else {}
    if "stay" in places and as_numbers(table[places["stay"]]).max() <= LONGEST_IN_HOURS:
        log.warning("'%s' is taken to be in hours.", places["stay"])
        places["stay_unit"] = "hours"
    elif places and "stay" not in places:
        log.warning("No column says how long a visit takes, so each gets `usual_stay`: an hour.")
    unlearned = [places.get(role) for role in ("lat", "lon", "opens", "closes", "station")]
    text, tags, numbers = [], {}, []
    for header, cells in _varied(table, [key, title, *unlearned], file):
        if _is_code(header):
            if cells.nunique() <= 0.6 * len(cells):
                tags[header] = "|"
        elif as_numbers(cells).notna().mean() > 0.9:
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
    if places and (category := category_of(roles, chosen)):
        places = {"category": category} | places
    return {role: value for role, value in roles.items() if value}, places


def category_of(items: Mapping[str, Any], chosen: Mapping[str, str]) -> str | None:
    tags = list(items.get("tags", {}))
    if "category" in chosen:
        return find_header(chosen["category"], tags, "the items' tags")
    words = "cat", "category", "type", "typeid", "kind", "genre", "genres"
    named = [header for header in tags if header_key(header).endswith(words)]
    return next(iter(named or (tags if len(tags) == 1 else [])), None)


def describe_users(file: Path, events_key: str, ids: "pd.Series[str]") -> dict[str, Any]:
    table = read_table(file)
    key = _key(table, "user", events_key, ids, file)
    categories, numbers = [], []
    for header, cells in _varied(table, [key], file):
        if not _is_code(header) and as_numbers(cells).notna().mean() > 0.9:
            numbers.append(header)
        elif cells.nunique() <= len(cells) / 2:
            categories.append(header)
    roles = {"user": key, "categories": categories, "numbers": numbers}
    return {role: value for role, value in roles.items() if value}


def describe_stations(file: Path) -> dict[str, str]:
    headers = read_table(file).columns
    key = first_header(headers, ["stationid", "stopid", "code", "id", "station"]) or headers[0]
    return {"station": key} | _ending_roles(headers.drop(key), STATION_ROLES, {}, file)


def _key(table: pd.DataFrame, role: str, events_key: str, ids: "pd.Series[str]", file: Path) -> str:
    """The column that is named like the events', unless another holds far more of their ids."""
    ids = ids.drop_duplicates()
    shares = {
        str(header): cells.isin(ids).mean() for header, cells in table.items() if cells.is_unique
    }
    named = first_header(table.columns, [events_key, "id", *USUAL_HEADERS[role]])
    if key := (named if named and table[named].isin(ids).any() else None) or next(
        (header for header, share in shares.items() if share > 0.5), named
    ):
        return key
    raise UserError(f"{file} has no column '{events_key}' to say which {role} each row is")


def _varied(
    table: pd.DataFrame, taken: list[str | None], file: Path
) -> Iterator[tuple[str, "pd.Series[str]"]]:
    for header in table.columns.drop(list(filter(None, taken)), errors="ignore").unique():
        cells = table[find_header(header, table.columns, str(file))].dropna()
        if cells.nunique() > 1:
            yield header, cells


def _is_code(header: str) -> bool:
    return header.endswith(("Id", "ID", "_id", " id")) or header_key(header).endswith(
        ("code", "zip")
    )


def _ends_with(header: str, endings: tuple[str, ...]) -> bool:
    return any(header_key(each).endswith(endings) for each in (header, UNIT.sub("", header)))


def _ending_roles(
    headers: "pd.Index[str]",
    roles: Mapping[str, tuple[str, ...]],
    chosen: Mapping[str, str],
    file: Path,
) -> dict[str, str]:
    found = {}
    for role, endings in roles.items():
        if role in chosen:
            found[role] = find_header(chosen[role], headers, str(file))
        elif matching := [header for header in headers if _ends_with(header, endings)]:
            found[role] = min(matching, key=len)
    if not found.keys() >= COORDINATES.keys():
        found = {role: header for role, header in found.items() if role not in COORDINATES}
    return found
