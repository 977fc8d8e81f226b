"""Puts guesses into a column of a user's table, in that column's own type and spelling."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_integer_dtype

from bakeoff.components.sources.numbers import as_numbers
from bakeoff.components.tasks.tally import Ints

SAMPLE = 1000
NUMERIC = {"integer", "floating", "mixed-integer-float"}


def filled(
    column: "pd.Series[Any]", rows: Ints, guesses: "pd.Series[str]", is_number: bool, decimal: str
) -> "pd.Series[Any]":
    if not len(rows):
        return column
    is_text = isinstance(column.dtype, pd.StringDtype)
    given = column.dropna() if is_text else column.dropna().astype(object).drop_duplicates()
    given = given[given != ""]
    if is_text or infer_dtype(given) == "string":
        marks: Iterable[str] = (
            given[:SAMPLE].astype("str").str.extract(r"([.,])\d+\D*$")[0].mode()
            if is_number
            else []
        )
        values = guesses.str.replace(".", next(iter(marks), decimal)) if is_number else guesses
    else:
        values = _like(given, guesses, is_number, is_integer_dtype(column.dtype))
    if is_text:
        return _mixed_in(column, rows, values)
    mixed = _mixed_in(column.astype(object), rows, values)
    dtype: Any = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        new = pd.Index(values.unique()).difference(dtype.categories)
        dtype = pd.CategoricalDtype([*dtype.categories, *new], bool(dtype.ordered))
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
    if kind == "decimal":
        return guesses.astype(object).map(lambda text: Decimal(text).quantize(given.iloc[0]))
    if kind not in NUMERIC and not (is_number and (whole or given.empty)):
        return values
    if whole and is_number:
        numbers = numbers.round()
    native = [int(each) if each.is_integer() else each for each in numbers.tolist()]
    return pd.Series(native, values.index, object).where(numbers.abs() < 2**53, values)
