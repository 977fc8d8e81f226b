"""Reads conditions on the items' attributes, such as `genres=Comedy` and `year>=2000`."""

import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.tasks.recommend.catalogue import Catalogue
from bakeoff.components.tasks.recommend.histories import Flags
from bakeoff.components.tasks.recommend.ranking import Cap

CONDITION = re.compile(r"\s*(.+?)\s*(!=|<=|>=|=|<|>)\s*(.+?)\s*")
COMPARISONS: dict[str, Callable[[Any, float], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def attribute(catalogue: Catalogue, name: str) -> "pd.Series[Any]":
    if name not in catalogue.attributes:
        problem = unknown("item column", name, catalogue.attributes.columns)
        raise UserError(f"{problem} (`keep` in params.yaml adds others)")
    return catalogue.attributes[name]


def meeting(catalogue: Catalogue, conditions: Iterable[str]) -> Flags:
    """[items] which meet all the conditions. An item with no value meets only `!=`."""
    met = np.ones(len(catalogue), np.bool_)
    for condition in conditions:
        if not (parts := CONDITION.fullmatch(condition)):
            raise UserError(
                f"'{condition}' is not a condition, such as genres=Comedy or year>=2000"
            )
        name, relation, wanted = parts.groups()
        values = values_of(catalogue, name)
        if relation in COMPARISONS:
            numbers = pd.to_numeric(values, errors="coerce")
            if numbers.isna().any():
                raise UserError(f"'{condition}': {name} is not a column of numbers")
            hits = COMPARISONS[relation](numbers, _number(wanted, condition))
        else:
            hits = _among(values, wanted.split("|"), condition)
        met &= np.isin(np.arange(len(catalogue)), values.index[hits], invert=relation == "!=")
    return met


def parse_cap(catalogue: Catalogue, cap: str) -> Cap:
    name, _, most = (part.strip() for part in cap.rpartition("="))
    if not name or not most.isdecimal() or int(most) < 1:
        raise UserError(f"'{cap}' is not a cap, such as genres=2")
    values = values_of(catalogue, name)
    codes, names = pd.factorize(values)
    places = values.index.to_numpy(np.int64), codes
    counts = csr_array((np.ones(len(codes)), places), shape=(len(catalogue), len(names)))
    return Cap(counts.sign(), int(most))


def values_of(catalogue: Catalogue, name: str) -> "pd.Series[Any]":
    """A row for each value of each item, indexed by the item."""
    values = attribute(catalogue, name).dropna()
    if separator := catalogue.vocabularies.separators.get(name):
        return values.str.split(separator, regex=False).explode().astype("str").str.strip()
    return values


def _among(values: "pd.Series[Any]", wanted: list[str], condition: str) -> "pd.Series[bool]":
    if pd.api.types.is_numeric_dtype(values):
        return values.isin([_number(each, condition) for each in wanted])
    folded, keys = values.str.casefold(), [each.strip().casefold() for each in wanted]
    for key, each in zip(keys, wanted, strict=True):
        if not (folded == key).any():  # a typo after != would otherwise filter out nothing
            raise UserError(f"'{condition}': {unknown('value', each, values.unique())}")
    return folded.isin(keys)


def _number(text: str, condition: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise UserError(f"'{condition}': '{text}' is not a number") from None
