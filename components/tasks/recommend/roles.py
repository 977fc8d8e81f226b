"""Finds which column of a table of events, or of a query's file, plays which role."""

import re
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.reader import find_header, header_key, read_table
from bakeoff.components.sources.roles import DATE, first_header, undecided
from bakeoff.components.tasks.recommend.events import MAX_TYPES

BROWSING = re.compile(r"view|click|cart|basket", re.IGNORECASE)
SAMPLE_ROWS = 10_000
_USERS = [
    "user",
    "customer",
    "client",
    "member",
    "visitor",
    "reviewer",
    "tourist",
    "traveller",
    "traveler",
]
_ITEMS = [
    "item",
    "movie",
    "film",
    "product",
    "book",
    "article",
    "track",
    "place",
    "attraction",
    "poi",
]
USUAL_HEADERS = {
    "user": [*_USERS, *(f"{word}id" for word in _USERS), "uid"],
    "item": [*_ITEMS, *(f"{word}id" for word in _ITEMS), "sku", "asin", "isbn"],
    "rating": ["rating", "stars", "score"],
    "time": [
        "time",
        "timestamp",
        "date",
        "datetime",
        "ts",
        "createdat",
        "eventtime",
        "starttime",
        "position",
    ],
    "type": ["event", "eventtype", "action", "behavior", "behaviour"],
    "title": ["title", "name", *(word + end for word in _ITEMS for end in ("title", "name"))],
}


def guess_header(
    role: str, table: pd.DataFrame, file: Path, chosen: Mapping[str, str]
) -> str | None:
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


def read_ids(file: Path, headers: Mapping[str, str]) -> pd.DataFrame:
    """Read a query's file. `headers` has the roles wanted, and what the dataset calls each."""
    table, columns = read_table(file, may_be_empty=True), {}
    for role, own in headers.items():
        if not (header := first_header(table.columns, [own, *USUAL_HEADERS[role]])):
            found = ", ".join(table.columns)
            raise UserError(f"{file} needs a header row with '{role}' in it; it has: {found}")
        columns[role] = ids = table[find_header(header, table.columns, str(file))]
        if ids.isna().any():
            raise UserError(f"{file}, row {ids.index[ids.isna()][0]}: '{header}' is empty")
    return pd.DataFrame(columns).reset_index(drop=True)
