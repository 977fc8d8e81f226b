"""Gives a table of text the names and types of a task's schema."""

from typing import Any

import pandas as pd

from bakeoff.components.sources.clock import minutes_of_day
from bakeoff.components.sources.ids import as_ids
from bakeoff.components.sources.numbers import as_numbers
from bakeoff.components.sources.reader import find_header
from bakeoff.components.sources.schema import ROW, Table, WideTable
from bakeoff.components.sources.times import as_times

NO_VALUE = ["na", "n/a", "#n/a", "nan", "null", "none", r"\n", "-", ".", "?"]


def typed(cells: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Keep the columns that have a role. Cells of the wrong type are kept aside for validation."""
    rows, cells = cells.index, cells.reset_index(drop=True)
    result = pd.DataFrame({ROW: rows})
    for column in table.columns:
        text = cells[find_header(column.header, cells.columns, table.source)]
        if column.missing:
            text = text.mask(text.isin(column.missing))
        if column.type == "id":
            result[column.name] = as_ids(
                text, f"{table.source}, column '{column.header}'" * column.required
            )
        elif column.type in ("text", "prose"):
            result[column.name] = text
        else:
            # `NA` can be somebody's id, but it cannot be a number or a time.
            short = text[text.str.len() <= max(map(len, NO_VALUE))]
            if len(marks := short.index[short.str.lower().isin(NO_VALUE)]):
                text = text.mask(text.index.isin(marks))
            if column.type == "time":
                values: pd.Series[Any] = as_times(text, column, table)
            elif column.type == "clock":
                values = text.map(minutes_of_day, na_action="ignore").astype("float64")
            else:
                values = as_numbers(text)
            result[column.name] = values
            result[column.unreadable] = text.where(values.isna())
    return result


def lengthened(cells: pd.DataFrame, table: WideTable) -> pd.DataFrame:
    """A row for each cell that has a rating."""
    user, item, rating = (column.header for column in table.columns)
    others = [find_header(header, cells.columns, table.source) for header in (user, *table.skip)]
    grid = cells.drop(columns=others)
    grid = grid.mask(grid.apply(lambda column: column.str.lower().isin(NO_VALUE)))
    grid = grid if table.unrated is None else grid.mask(grid.apply(as_numbers) == table.unrated)
    rows, columns = grid.notna().to_numpy().nonzero()
    users, items = cells[others[0]].to_numpy()[rows], grid.columns[columns]
    long = {user: users, item: items, rating: grid.to_numpy()[rows, columns]}
    return pd.DataFrame(long, cells.index[rows], dtype="str")
