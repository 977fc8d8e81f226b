"""The Great Expectations suite that follows from a task's schema, and from the user's own rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import great_expectations.expectations as gxe
import pandas as pd

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.sources.reader import find_header
from bakeoff.components.sources.schema import Column, Pictures, Table
from bakeoff.components.tasks.dataset import Validation

MIN_OVERLAP = 0.2  # of the smaller table's ids
NOT_OF_TYPE = {
    "number": "is not a number",
    "time": "is not a date or time",
    "clock": "is not a time of day, such as 9:30",
    "id": "is not a usable image",
}
WHERE = "params.yaml, validation"


@dataclass(frozen=True)
class Rule:
    header: str | None
    expectation: Any
    fault: str  # what is wrong with a cell, or with the column, that fails
    lenient: bool = False  # a few rows may fail it, and are then left out

    def tolerating(self, share: float) -> "Rule":
        """A tolerance never makes a rule stricter."""
        if 1 - share >= getattr(self.expectation, "mostly", 0):
            return self
        eased = self.expectation.copy(update={"mostly": max(1 - share, 0)})
        return replace(self, expectation=eased, lenient=True)


def checked_view(table: Table, frames: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The table, with a column for each fact that the suite needs from another table."""
    frame = frames[table.name]
    for column in table.columns:
        if column.shares_ids_with:
            ids = frame[column.name]
            strays = ids.mask(ids.isin(frames[column.shares_ids_with][column.name].unique()))
            frame = frame.assign(**{_strays(column): strays})
    return frame


def suites(
    tables: list[Table], frames: Mapping[str, pd.DataFrame], validation: Validation
) -> dict[Table, list[Rule]]:
    headers = {column.header for table in tables for column in table.columns}
    shares = {
        find_header(key, headers, WHERE): each / 100 for key, each in validation.tolerate.items()
    }
    found = {table: list(_cell_rules(table, frames[table.name])) for table in tables}
    for asked in validation.expect:
        table, rule = _own_rule(dict(asked), tables)
        found[table].append(rule)
    return {
        table: [rule.tolerating(shares.get(rule.header or "", 0)) for rule in rules]
        + list(_overlap_rules(table, frames))
        for table, rules in found.items()
    }


def _cell_rules(table: Table, frame: pd.DataFrame) -> Iterator[Rule]:
    for column in table.columns:
        name, header = column.name, column.header
        if column.unreadable in frame:
            readable = gxe.ExpectColumnValuesToBeNull(column=column.unreadable)
            spared = column.may_be_unreadable and max(column.may_be_unreadable, 1.01 / len(frame))
            yield Rule(header, readable, NOT_OF_TYPE[column.type]).tolerating(spared)
        if column.required:
            yield Rule(header, gxe.ExpectColumnValuesToNotBeNull(column=name), "is empty")
        if column.doubtful:
            plain = gxe.ExpectColumnValuesToNotBeInSet(column=name, value_set=[*column.doubtful])
            fault = "could be a hole or a category: list it under `missing` or `literal`"
            yield Rule(header, plain, fault)
        if column.unique:
            fault = "has the name of another" if isinstance(table, Pictures) else "is repeated"
            yield Rule(header, gxe.ExpectColumnValuesToBeUnique(column=name), fault)
        if column.bounds:
            low, high = column.bounds
            inside = gxe.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high)
            yield Rule(header, inside, f"is outside {low:g} to {high:g}")
        if least := column.min_distinct:
            varied = gxe.ExpectColumnUniqueValueCountToBeBetween(column=name, min_value=least)
            yield Rule(header, varied, f"needs at least {least} different values")


def _overlap_rules(table: Table, frames: Mapping[str, pd.DataFrame]) -> Iterator[Rule]:
    for column in table.columns:
        if other := column.shares_ids_with:
            rows = len(frames[table.name])
            mostly = MIN_OVERLAP * min(rows, frames[other][column.name].nunique()) / rows
            shared = gxe.ExpectColumnValuesToBeNull(column=_strays(column), mostly=mostly)
            fault = f"is not among the {other}' ids, so the two barely overlap"
            yield Rule(column.header, shared, fault)


def _own_rule(asked: dict[str, Any], tables: list[Table]) -> tuple[Table, Rule]:
    """`asked` has the expectation's `type` and arguments, and a `table` if it is not the first."""
    kinds = {
        each.expectation_type: each
        for name, each in vars(gxe).items()
        if name.startswith(("ExpectColumn", "ExpectTableRowCountToBe")) and "Pair" not in name
    }
    kind, named = str(asked.pop("type", "")), {table.name: table for table in tables}
    if kind not in kinds:
        raise UserError(f"{WHERE}: {unknown('type of expectation', kind, kinds)}")
    if (name := str(asked.pop("table", tables[0].name))) not in named:
        raise UserError(f"{WHERE}: {unknown('table', name, named)}")
    table, header = named[name], None
    terms = ", ".join(f"{key} {value}" for key, value in asked.items() if key != "column")
    if "column" in asked:
        names = {column.header: column.name for column in table.columns}
        header = find_header(str(asked["column"]), names, f"{WHERE}: among the columns with a role")
        asked["column"] = names[header]
        asked |= _in_its_type(asked, next(each for each in table.columns if each.header == header))
    try:
        rule = Rule(
            header, kinds[kind](**asked), f"fails {kind}" + (f" ({terms})" if terms else "")
        )
    except ValueError as error:
        raise UserError(f"{WHERE}, {kind}: {' '.join(str(error).split())}") from None
    return table, replace(rule, lenient="mostly" in asked)


def _in_its_type(asked: dict[str, Any], column: Column) -> dict[str, Any]:
    """Ids are text, so `15` would match none. A date is midnight in UTC."""
    if column.type in ("id", "text", "prose") and "value_set" in asked:
        return {"value_set": list(map(str, asked["value_set"]))}
    bounds = [key for key in ("min_value", "max_value") if key in asked and column.type == "time"]
    return {key: pd.to_datetime(str(asked[key]), utc=True).to_pydatetime() for key in bounds}


def _strays(column: Column) -> str:
    return f"{column.name} (not in {column.shares_ids_with})"
