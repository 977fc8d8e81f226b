"""The one implementation of `complete`, for the command line, Python and the pyfunc."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from bakeoff.components.errors import UserError
from bakeoff.components.settings import Settings
from bakeoff.components.sources.cells import BLOCK_ROWS, as_text
from bakeoff.components.sources.columns import typed
from bakeoff.components.sources.reader import find_header
from bakeoff.components.sources.schema import ROW, Table
from bakeoff.components.tasks.complete.codebook import HOLE, in_order
from bakeoff.components.tasks.complete.filling import filled
from bakeoff.components.tasks.complete.models.base import Completer
from bakeoff.components.tasks.task import Interface


class Options(Settings):
    threshold: float = Field(0, ge=0, le=1)  # a less confident guess leaves its cell as it was
    missing: list[str] = []  # more markers of a hole than the dataset has
    literal: list[str] = []  # and more that only look like one
    time_format: str = ""  # where it is not the dataset's


# The columns are the dataset's own, and any others pass through.
INTERFACE = Interface(inputs={}, outputs={}, options=Options().model_dump())


@dataclass(frozen=True)
class Completed:
    table: pd.DataFrame
    # A row for each hole: its `row` (from 1) and `column`, the guessed `value`, the `confidence`,
    # and whether it was `filled`.
    cells: pd.DataFrame

    def places(self) -> tuple[Any, Any]:
        """The rows and columns of the filled cells, as positions in the table."""
        done = self.cells[self.cells["filled"]]
        columns = {header: place for place, header in enumerate(self.table.columns)}
        return done.index.to_numpy(), done["column"].map(columns).to_numpy(np.int64)


class Answers:
    def __init__(self, model: Completer[Any]) -> None:
        self.model, self.book = model, model.data.book

    def complete(self, table: pd.DataFrame, **options: Any) -> Completed:
        """The same table with its holes filled, and the record of which they were."""
        if not isinstance(table, pd.DataFrame):
            raise UserError(f"the table must be a DataFrame, not {type(table).__name__}")
        parts = list(self.stream([table], "the table", **options))
        cells = pd.concat(part.cells for part in parts)
        return Completed(
            pd.concat(part.table for part in parts), cells.set_axis(cells["row"].array - 1)
        )

    def stream(
        self, blocks: Iterable[pd.DataFrame], source: str, **options: Any
    ) -> Iterator[Completed]:
        """`complete`, for a table that comes and goes a block of rows at a time."""
        chosen, done = Options.given(options), 0
        schema = self._schema(source, chosen)
        for block, last in _evenly(blocks, source):
            yield self._fill(block, done, last, schema, chosen.threshold)
            done += len(block)

    def predict(self, request: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """The filled table, and a confidence column for each field, empty for a given cell."""
        completed = self.complete(request, **options)
        table, done = completed.table, completed.cells[completed.cells["filled"]]
        for header in (field.header for field in self.book.fields if field.fill):
            own = _header(header, request, "the table")
            confidence = done["confidence"][done["column"] == own].reindex(range(len(table)))
            table.insert(table.shape[1], f"{own} (confidence)", confidence.to_numpy(), True)
        return table

    def _schema(self, source: str, options: Options) -> Table:
        records = self.book.records
        literal = {
            each: [*set(records.literal.get(each, [])) - set(options.missing), *options.literal]
            for each in records.categories
        }
        changes = {
            "missing": records.missing + options.missing,
            "literal": literal,
            "time_format": options.time_format or records.time_format,
        }
        return replace(records.model_copy(update=changes).table(), source=source)

    def _fill(
        self, block: pd.DataFrame, done: int, last: bool, schema: Table, threshold: float
    ) -> Completed:
        headers = {
            each.header: _header(each.header, block, schema.source) for each in schema.columns
        }
        text = pd.DataFrame({ours: as_text(block[own]).array for ours, own in headers.items()})
        if last:  # spreadsheets leave empty rows at the end, and those are no records
            text = text[: _records(block, text)]
        rows = typed(text.set_axis(text.index + done + 1), schema)
        _refuse_faults(rows, schema)
        order = in_order(rows)
        codes, values = self.book.encode(rows)
        guesses, confidence = np.empty_like(codes), np.empty(codes.shape)
        guesses[order], confidence[order] = self.model.guess(codes[order])

        table, records = block.copy(deep=False), []
        for number, field in enumerate(self.book.fields):
            if field.fill or field.is_time:
                own, holes = headers[field.header], np.flatnonzero(field.cells(rows).isna())
                guess, sure = guesses[holes, number], confidence[holes, number].round(4)
                names = pd.Series(pd.array(values[number], "str").take(guess, allow_fill=True))
                taken = (guess != HOLE) & (sure >= threshold) & field.fill
                table[own] = filled(
                    table[own],
                    holes[taken],
                    names[taken],
                    field.kind == "number",
                    self.book.records.decimal,
                )
                column = field.name if field.is_time else own
                cells = {"row": holes + done + 1, "column": column, "value": names.array}
                records.append(pd.DataFrame(cells | {"confidence": sure, "filled": taken}, holes))
        return Completed(table, pd.concat(records).sort_index(kind="stable"))


def _header(wanted: str, block: pd.DataFrame, source: str) -> Any:
    headers = [str(header) for header in block.columns]
    return block.columns[headers.index(find_header(wanted, headers, source))]


def _evenly(blocks: Iterable[pd.DataFrame], source: str) -> Iterator[tuple[pd.DataFrame, bool]]:
    """Blocks of one length, however the rows came, and whether each is the last."""
    waiting = None
    for block in blocks:
        waiting = block if waiting is None else pd.concat([waiting, block])
        while len(waiting) > BLOCK_ROWS:
            yield waiting.iloc[:BLOCK_ROWS], False
            waiting = waiting.iloc[BLOCK_ROWS:]
    if waiting is None or waiting.empty:
        raise UserError(f"{source} has no rows")
    yield waiting, True


def _records(block: pd.DataFrame, text: pd.DataFrame) -> int:
    """How many rows there are up to the last that has anything in it. A lone empty row counts."""
    tail = block.iloc[np.flatnonzero(text.notna().any(axis="columns")).max(initial=0) :]
    used = np.any([as_text(cells).notna() for _, cells in tail.items()], axis=0)
    return len(block) - len(tail) + int(np.flatnonzero(used).max(initial=0)) + 1


def _refuse_faults(rows: pd.DataFrame, schema: Table) -> None:
    for column in schema.columns:
        if column.type == "id":
            cells = rows[column.name][rows[column.name].isin(column.doubtful)]
            fault = "could be a hole or a category. Say which with --missing or --literal"
        else:
            cells = rows[column.unreadable].dropna()
            fault = f"is not a {column.type}. If it marks a hole, say so with --missing"
        if len(cells):
            where = f"record {rows[ROW][cells.index[0]]}, column '{column.header}'"
            raise UserError(f"{schema.source}, {where}: '{cells.iloc[0]}' {fault}.")
