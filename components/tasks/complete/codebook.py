"""Turns records into codes: a whole number for each cell, which is its value's place in its field.

A number is coded as one of a few bands. A value that the field does not list gets a code past the
field's end, so that a model can still tell two such cells alike, and copy one.
"""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.records import Record
from bakeoff.components.tasks.complete.schema import TIME, Records, column_name

Codes = NDArray[np.int64]
HOLE = -1
MAX_VALUES = 10_000  # of a category; rarer ones are treated as never seen
NUMBER_BANDS = 48
TOLERANCE = 0.1  # a number is right within this share of its field's 5th to 95th percentile
BAND_NAMES = [f"{hour:02}:00-{hour + 4:02}:00" for hour in range(0, 24, 4)]


class Field(Record):
    header: str
    kind: Literal["category", "number", "year", "month", "day", "band"]
    fill: bool
    values: list[str]
    edges: list[float] = []  # between a number's bands
    tolerance: float = 0

    @classmethod
    def fit(cls, header: str, kind: Any, fill: bool, rows: pd.DataFrame) -> Self:
        blank = cls(header=header, kind=kind, fill=fill, values=[])
        cells = blank.cells(rows).dropna()
        if kind != "number" or cells.empty:
            values = cells.value_counts().sort_index().nlargest(MAX_VALUES).index.sort_values()
            return blank.model_copy(update={"values": list(values)})
        distinct = np.unique(cells)
        if len(distinct) > NUMBER_BANDS:
            shares = (np.arange(NUMBER_BANDS) + 0.5) / NUMBER_BANDS
            distinct = np.unique(np.quantile(cells, shares, method="nearest"))
        found = {
            "values": [np.format_float_positional(each, trim="-") for each in distinct],
            "edges": ((distinct[1:] + distinct[:-1]) / 2).tolist(),
            "tolerance": TOLERANCE * float(cells.quantile(0.95) - cells.quantile(0.05)),
        }
        return blank.model_copy(update=found)

    @property
    def is_time(self) -> bool:
        return self.kind not in ("category", "number")

    @property
    def name(self) -> str:
        return f"{self.header}: {self.kind}" if self.is_time else self.header

    @property
    def size(self) -> int:
        return len(self.values)

    @cached_property
    def centres(self) -> NDArray[np.float64]:
        return np.array(self.values, float)

    def cells(self, rows: pd.DataFrame) -> "pd.Series[Any]":
        if not self.is_time:
            return rows[column_name(self.header)]
        times = rows[TIME].dt
        codes, parts = pd.factorize(
            times.hour // 4 if self.kind == "band" else getattr(times, self.kind)
        )
        names = [BAND_NAMES[int(n)] if self.kind == "band" else f"{n:02.0f}" for n in parts]
        return pd.Series(pd.array(names, "str").take(codes, allow_fill=True), rows.index)

    def encode(self, rows: pd.DataFrame) -> tuple[Codes, list[str]]:
        """[rows] the codes, and the values that they stand for: ours, and then any new ones."""
        cells = self.cells(rows)
        if self.kind == "number":
            known = cells.notna().to_numpy() & bool(self.size)
            return np.where(known, np.searchsorted(self.edges, cells), HOLE), self.values
        codes, distinct = pd.factorize(cells)
        places = [self._places.get(each, self._places.get(_loosely(each))) for each in distinct]
        new = [each for each, place in zip(distinct, places, strict=True) if place is None]
        beyond = iter(range(self.size, self.size + len(new)))
        lookup = [next(beyond) if place is None else place for place in places]
        return np.array([*lookup, HOLE])[codes], self.values + new

    @cached_property
    def _places(self) -> dict[str, int]:
        exact = {value: place for place, value in enumerate(self.values)}
        return {_loosely(value): place for value, place in exact.items()} | exact


def _loosely(value: str) -> str:
    """A spreadsheet turns `073` into `73`, and `true` into `TRUE`."""
    return (value.lstrip("0") or "0") if value.isdigit() else value.casefold()


class Codebook(Record):
    records: Records
    fields: list[Field]

    @classmethod
    def fit(cls, rows: pd.DataFrame, records: Records, hours: bool) -> Self:
        kinds = dict.fromkeys(records.categories, "category") | dict.fromkeys(
            records.numbers, "number"
        )
        fields = [
            Field.fit(header, kind, header in (records.fill or kinds), rows)
            for header, kind in kinds.items()
        ]
        if records.time:
            parts = ["year", "month", "day"] + ["band"] * hours
            fields += [Field.fit(records.time, part, False, rows) for part in parts]
        return cls(records=records.model_copy(update={"source": "the table"}), fields=fields)

    @property
    def sizes(self) -> list[int]:
        return [field.size for field in self.fields]

    def encode(self, rows: pd.DataFrame) -> tuple[Codes, list[list[str]]]:
        """[rows, fields], and each field's values."""
        columns, values = zip(*(field.encode(rows) for field in self.fields), strict=True)
        return np.column_stack(columns), list(values)


def in_order(rows: pd.DataFrame) -> Codes:
    """The rows' positions by time. One that has no time stays behind the row above it."""
    if TIME not in rows:
        return np.arange(len(rows))
    return np.asarray(rows[TIME].ffill().bfill().dt.tz_localize(None)).argsort(kind="stable")
