"""Reads dates and times as people and programs write them."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from bakeoff.components.errors import UserError
from bakeoff.components.sources.numbers import as_numbers
from bakeoff.components.sources.schema import Column, Table

EXCEL_DAYS = 20_000, 80_000  # since 1899: the years 1954 to 2119
UNIX_EPOCH_IN_EXCEL = 25_569
DAY_OR_MONTH = r"\d\d?[-/.]\d\d?[-/.]"
SAMPLE = 1000
SLICE = 250_000  # pandas makes a Python object of each date that it parses
MOST_SPELLINGS = 4
COMPACT = {6: "%Y%m", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
ISO = "ISO8601"


def as_times(text: "pd.Series[str]", column: Column, table: Table) -> "pd.Series[pd.Timestamp]":
    if column.time_format:
        try:
            dates = _parse_dates(text, column.time_format)
        except (ValueError, re.error) as error:
            raise UserError(f"time_format '{column.time_format}' is not valid: {error}") from None
        # A workbook's or a DataFrame's dates have no spelling of their own, and arrive as ISO.
        iso = text.where(dates.isna() & text.str.match(r"\d{4}-\d\d-\d\d"))
        return dates.fillna(_parse_dates(iso, ISO)) if iso.count() else dates
    sample = text.dropna().iloc[:: text.count() // SAMPLE + 1]
    if as_numbers(sample).count() >= len(sample) / 2:
        return _from_numbers(text, as_numbers(text))
    dates = read_dates(text, shown_as := f"{table.source}, column '{column.header}'")[1]
    for _ in range(MOST_SPELLINGS):  # exports from different days or systems
        rest = text[dates.isna() & text.notna()]
        if (
            len(rest) and text[dates.notna()].str.match(DAY_OR_MONTH).any()
        ):  # both orders in one column: a fault
            rest = rest[~rest.str.match(DAY_OR_MONTH)]
        if rest.empty or not (more := read_dates(rest, shown_as)[1]).count():
            break
        dates = dates.fillna(more)
    return dates


def _from_numbers(text: "pd.Series[str]", numbers: "pd.Series[float]") -> "pd.Series[pd.Timestamp]":
    """Dates such as 20240305, a workbook's days, or else Unix time or a counter."""
    low, high = numbers.min(), numbers.max()
    for digits, spelling in COMPACT.items():
        if low / 10 ** (digits - 4) >= 1900 and high / 10 ** (digits - 4) < 2200:
            dates = _parse_dates(text, spelling)
            if dates.count() == numbers.count():
                return dates
    if EXCEL_DAYS[0] < low and high < EXCEL_DAYS[1]:
        return pd.to_datetime(
            (numbers - UNIX_EPOCH_IN_EXCEL) * 86_400, unit="s", utc=True
        ).dt.round("ms")
    return _from_epoch(text, numbers)


def read_dates(text: "pd.Series[str]", shown_as: str) -> tuple[str, "pd.Series[pd.Timestamp]"]:
    """The format that reads the most of `text`, and what it reads."""
    if (iso := _parse_dates(text, ISO)).count() == text.count():
        return ISO, iso
    readings = {ISO: iso} | {
        spelling: _parse_dates(text, spelling) for spelling in _date_spellings(text)
    }
    spelling, best = max(readings.items(), key=lambda reading: reading[1].count())
    for other in readings.values():
        differs = other.notna() & best.notna() & (other != best)
        if other.count() == best.count() and differs.any():
            raise UserError(
                f"{shown_as}: '{text[differs].iloc[0]}' could have the day or the month first. "
                "Set time_format, such as '%d/%m/%Y': in params.yaml, for init with "
                "--column time_format=%d/%m/%Y, or for complete with --time-format."
            )
    return spelling, best


def _from_epoch(text: "pd.Series[str]", numbers: "pd.Series[float]") -> "pd.Series[pd.Timestamp]":
    """Unix time in the unit that its size suggests. A mere counter keeps its order."""
    sizes = numbers.abs()
    # Seconds and milliseconds in one column are told apart, where they cannot be a counter's.
    typical = np.nan_to_num(np.where((sizes > 1e8) & (sizes.median() > 1e8), sizes, sizes.median()))
    nanoseconds = np.select(
        [typical < 5e9, typical < 5e12, typical < 5e15], [10**9, 10**6, 10**3], 1
    )
    numbers = numbers.where(sizes * nanoseconds < 9e18)
    whole = text.where((sizes >= 2**53) & numbers.notna())  # floats keep 53 bits
    exact = whole.where(whole.str.fullmatch(r"-?[0-9]+")).astype("int64[pyarrow]").astype("Int64")
    units = numbers.fillna(0).to_numpy()
    rounded = np.trunc(units).astype(np.int64) * nanoseconds + np.round(
        np.fmod(units, 1) * nanoseconds
    ).astype(np.int64)
    stamps = np.where(exact.isna(), rounded, exact.fillna(0).to_numpy(np.int64))
    return pd.Series(pd.to_datetime(stamps, unit="ns", utc=True), text.index).where(numbers.notna())


def _date_spellings(text: "pd.Series[str]") -> list[str]:
    """The formats that the first few dates could have. A leading year means year, month, day."""
    guesses = set()
    for date in text.dropna().head(20):
        # pandas guesses neither an afternoon nor a year of two digits, so it is shown easier ones.
        easier = re.sub(r"(?i)\b\d\d?((:\d\d)+ ?)[ap]m\b", r"11\1AM", date)
        easier, short = re.subn(r"^(\d\d?[-/. ]\w{1,3}[-/. ])(\d\d)\b", r"\g<1>20\2", easier)
        with warnings.catch_warnings(action="ignore"):
            for day_first in False, not date[:4].isdigit():
                if guess := guess_datetime_format(easier, dayfirst=day_first):
                    guesses.add(guess.replace("%Y", "%y") if short else guess)
    return sorted(guesses)


def _parse_dates(text: "pd.Series[str]", spelling: str) -> "pd.Series[pd.Timestamp]":
    """A stand-in such as 9999-12-31 is beyond what nanoseconds hold, and is left unread."""
    slices = (text.iloc[first : first + SLICE] for first in range(0, max(len(text), 1), SLICE))
    dates = pd.concat(
        pd.to_datetime(each, format=spelling, utc=True, errors="coerce") for each in slices
    )
    return dates.where(dates.dt.year.between(pd.Timestamp.min.year + 1, pd.Timestamp.max.year - 1))
