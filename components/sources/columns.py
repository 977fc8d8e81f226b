"""Gives a table of text the names and types of a task's schema."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from bakeoff.components.errors import UserError
from bakeoff.components.sources.clock import minutes_of_day
from bakeoff.components.sources.ids import as_ids
from bakeoff.components.sources.reader import find_header
from bakeoff.components.sources.schema import ROW, Column, Table, WideTable

ISO = "ISO8601"
NO_VALUE = ["na", "n/a", "#n/a", "nan", "null", "none", r"\n", "-"]


def typed(cells: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Keep the columns that have a role. Cells of the wrong type are kept aside for validation."""
    if isinstance(table, WideTable):
        cells = _lengthened(cells, table)
    rows, cells = cells.index, cells.reset_index(drop=True)
    result = pd.DataFrame({ROW: rows})
    for column in table.columns:
        text = cells[find_header(column.header, cells.columns, table.source)]
        if column.missing:
            text = text.mask(text.isin(column.missing))
        if column.type == "id":
            result[column.name] = as_ids(text)
        elif column.type in ("text", "prose"):
            result[column.name] = text
        else:
            # `NA` can be somebody's id, but it cannot be a number or a time.
            text = text.mask(text.str.lower().isin(NO_VALUE))
            if column.type == "time":
                values: pd.Series[Any] = _times(text, column, table)
            elif column.type == "clock":
                values = text.map(minutes_of_day, na_action="ignore").astype("float64")
            else:
                values = as_numbers(text)
            result[column.name] = values
            result[column.unreadable] = text.where(values.isna())
    return result


def _lengthened(cells: pd.DataFrame, table: WideTable) -> pd.DataFrame:
    """A row for each cell that has a rating."""
    user, item, rating = (column.header for column in table.columns)
    others = [find_header(header, cells.columns, table.source) for header in (user, *table.skip)]
    grid = cells.drop(columns=others)
    grid = grid.mask(grid.apply(lambda column: column.str.lower().isin(NO_VALUE)))
    rows, columns = grid.notna().to_numpy().nonzero()
    users, items = cells[others[0]].to_numpy()[rows], grid.columns[columns]
    long = {user: users, item: items, rating: grid.to_numpy()[rows, columns]}
    return pd.DataFrame(long, cells.index[rows], dtype="str")


def as_numbers(text: "pd.Series[str]") -> "pd.Series[float]":
    """`4,5` is 4.5. `1,234` could be either of two numbers, and is left unread."""
    text = text.str.replace(r"^([-+]?\d+),(\d{1,2}|\d{4,})$", r"\1.\2", regex=True)
    numeric = text.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
    numbers = text.where(numeric).astype("float64[pyarrow]").astype("float64")
    return numbers.where(np.isfinite(numbers))


def _times(text: "pd.Series[str]", column: Column, table: Table) -> "pd.Series[pd.Timestamp]":
    if column.time_format:
        try:
            dates = _parse_dates(text, column.time_format)
        except (ValueError, re.error) as error:
            raise UserError(f"time_format '{column.time_format}' is not valid: {error}") from None
        # A workbook's or a DataFrame's dates have no spelling of their own, and arrive as ISO.
        iso = text.where(dates.isna() & text.str.match(r"\d{4}-\d\d-\d\d"))
        return dates.fillna(_parse_dates(iso, ISO)) if iso.count() else dates
    numbers = as_numbers(text)
    if numbers.count() >= text.count() / 2:
        return _from_epoch(text, numbers)
    return read_dates(text, f"{table.source}, column '{column.header}'")[1]


def read_dates(text: "pd.Series[str]", shown_as: str) -> tuple[str, "pd.Series[pd.Timestamp]"]:
    """The format that reads the most of `text`, and what it reads."""
    readings = {spelling: _parse_dates(text, spelling) for spelling in _date_spellings(text)}
    spelling, best = max(readings.items(), key=lambda reading: reading[1].count())
    for other in readings.values():
        differs = other.notna() & best.notna() & (other != best)
        if other.count() == best.count() and differs.any():
            raise UserError(
                f"{shown_as}: '{text[differs].iloc[0]}' could have the day or the month first. "
                "Set time_format in params.yaml, such as '%d/%m/%Y'."
            )
    return spelling, best


def _from_epoch(text: "pd.Series[str]", numbers: "pd.Series[float]") -> "pd.Series[pd.Timestamp]":
    """Unix time in the unit that its size suggests. A mere counter keeps its order."""
    typical = numbers.abs().median()
    nanoseconds = next((unit for unit in (10**9, 10**6, 10**3) if typical * unit < 5e18), 1)
    numbers = numbers.where(numbers.abs() * nanoseconds < 9e18)
    whole = text.where(numbers.notna() & text.str.fullmatch(r"-?[0-9]+"))  # floats keep 53 bits
    exact = whole.astype("int64[pyarrow]").astype("Int64") * nanoseconds
    rounded = (numbers * nanoseconds).round().astype("Int64")
    return pd.to_datetime(exact.fillna(rounded), unit="ns", utc=True)


def _date_spellings(text: "pd.Series[str]") -> list[str]:
    """The formats that the first few dates could have. A leading year means year, month, day."""
    with warnings.catch_warnings(action="ignore"):
        guesses = {
            guess_datetime_format(date, dayfirst=day_first and not date[:4].isdigit())
            for date in text.dropna().head(20)
            for day_first in (False, True)
        }
    return [ISO, *sorted(filter(None, guesses))]


def _parse_dates(text: "pd.Series[str]", spelling: str) -> "pd.Series[pd.Timestamp]":
    """A stand-in such as 9999-12-31 is beyond what nanoseconds hold, and is left unread."""
    dates = pd.to_datetime(text, format=spelling, utc=True, errors="coerce")
    return dates.where(dates.dt.year.between(pd.Timestamp.min.year + 1, pd.Timestamp.max.year - 1))
