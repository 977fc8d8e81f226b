"""Puts guesses into a column of a user's table, in that column's own type and spelling."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_integer_dtype

from bakeoff.components.sources.columns import as_numbers
from bakeoff.components.tasks.tally import Ints

NUMERIC = {"integer", "floating", "mixed-integer-float"}


def filled(
    column: "pd.Series[Any]", rows: Ints, guesses: "pd.Series[str]", is_number: bool
) -> "pd.Series[Any]":
    if not len(rows):
        return column
    if isinstance(column.dtype, pd.StringDtype):
        if is_number and column.str.contains(",", regex=False).any():
            guesses = guesses.str.replace(".", ",")
        return _mixed_in(column, rows, guesses)
    given = column[column.notna()].astype(object).drop_duplicates()
    values = _like(given[given != ""], guesses, is_number, is_integer_dtype(column.dtype))
    mixed = _mixed_in(column.astype(object), rows, values)
    dtype: Any = "category" if isinstance(column.dtype, pd.CategoricalDtype) else column.dtype
    with suppress(ValueError, TypeError, NotImplementedError):
        # An empty column is of floats only for want of anything better, and `073` is no float.
        if len(given) or is_number or not isinstance(dtype, np.dtype):
            return mixed.astype(dtype)
    return mixed


def _mixed_in(column: "pd.Series[Any]", rows: Ints, values: "pd.Series[Any]") -> "pd.Series[Any]":
    places = np.arange(len(column))
    places[rows] = len(column) + np.arange(len(rows))
    both: pd.Series[Any] = pd.concat([column, values.astype(column.dtype)])
    return both.take(places).set_axis(column.index)


def _like(
    given: "pd.Series[Any]", guesses: "pd.Series[str]", is_number: bool, whole: bool
) -> "pd.Series[Any]":
    """The guesses as numbers or truth values, where the given cells are."""
    kind = infer_dtype([each for each in given if not isinstance(each, str)])
    values, numbers = guesses.astype(object), as_numbers(guesses)
    if kind == "boolean":
        return guesses.str.lower().map({"true": True, "false": False}).astype(object).fillna(values)
    if kind not in NUMERIC and not (is_number and (whole or given.empty)):
        return values
    if whole and is_number:
        numbers = numbers.round()
    native = [int(each) if each.is_integer() else each for each in numbers.tolist()]
    return pd.Series(native, values.index, object).where(numbers.abs() < 2**53, values)
