"""The Great Expectations suite that follows from a task's schema."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import great_expectations.expectations as gxe
import pandas as pd

from bakeoff.components.sources.schema import Column, Pictures, Table

MIN_OVERLAP = 0.2  # of the smaller table's ids
NOT_OF_TYPE = {
    "number": "is not a number",
    "time": "is not a date or time",
    "clock": "is not a time of day, such as 9:30",
    "id": "is not a usable image",
}


@dataclass(frozen=True)
class Rule:
    column: Column
    expectation: gxe.Expectation
    fault: str  # what is wrong with a cell, or with the column, that fails


def checked_view(table: Table, frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The table, with a column for each fact that the suite needs from another table."""
    frame = frames[table.name]
    for column in table.columns:
        if column.shares_ids_with:
            ids = frame[column.name]
            strays = ids.mask(ids.isin(frames[column.shares_ids_with][column.name].unique()))
            frame = frame.assign(**{_strays(column): strays})
    return frame


def rules(table: Table, frames: Mapping[str, pd.DataFrame]) -> Iterator[Rule]:
    frame = frames[table.name]
    for column in table.columns:
        name = column.name
        if column.unreadable in frame:
            spared = column.may_be_unreadable and max(column.may_be_unreadable, 1.01 / len(frame))
            mostly = max(1 - spared, 0)
            readable = gxe.ExpectColumnValuesToBeNull(column=column.unreadable, mostly=mostly)
            yield Rule(column, readable, NOT_OF_TYPE[column.type])
        if column.required:
            yield Rule(column, gxe.ExpectColumnValuesToNotBeNull(column=name), "is empty")
        if column.doubtful:
            plain = gxe.ExpectColumnValuesToNotBeInSet(column=name, value_set=[*column.doubtful])
            fault = "could be a hole or a category: list it under `missing` or `literal`"
            yield Rule(column, plain, fault)
        if column.unique:
            fault = "has the name of another" if isinstance(table, Pictures) else "is repeated"
            yield Rule(column, gxe.ExpectColumnValuesToBeUnique(column=name), fault)
        if column.bounds:
            low, high = column.bounds
            inside = gxe.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high)
            yield Rule(column, inside, f"is outside {low:g} to {high:g}")
        if least := column.min_distinct:
            varied = gxe.ExpectColumnUniqueValueCountToBeBetween(column=name, min_value=least)
            yield Rule(column, varied, f"needs at least {least} different values")
        if other := column.shares_ids_with:
            smaller = min(len(frame), frames[other][name].nunique())
            mostly = MIN_OVERLAP * smaller / len(frame)
            shared = gxe.ExpectColumnValuesToBeNull(column=_strays(column), mostly=mostly)
            yield Rule(column, shared, f"is not among the {other}' ids, so the two barely overlap")


def _strays(column: Column) -> str:
    return f"{column.name} (not in {column.shares_ids_with})"
