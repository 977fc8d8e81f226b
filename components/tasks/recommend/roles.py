"""What people call the columns of events, and the reader of a query's ids."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.reader import find_header, read_table
from bakeoff.components.sources.roles import first_header

_USERS = ["user", "customer", "client", "member", "visitor", "reviewer", "tourist"]
_ITEMS = ["item", "movie", "film", "product", "book", "article", "track", "place", "attraction"]
USUAL_HEADERS = {
    "user": [*_USERS, *(f"{word}id" for word in _USERS), "uid"],
    "item": [*_ITEMS, *(f"{word}id" for word in _ITEMS), "sku", "asin", "isbn"],
    "rating": ["rating", "stars", "score"],
    "time": ["time", "timestamp", "date", "datetime", "ts", "createdat", "eventtime", "position"],
    "type": ["event", "eventtype", "action", "behavior", "behaviour"],
    "title": ["title", "name", *(word + end for word in _ITEMS for end in ("title", "name"))],
}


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
