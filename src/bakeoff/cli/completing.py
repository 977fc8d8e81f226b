"""The command that fills a table's holes."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bakeoff.cli.query import Dataset, Model, Out, Query

if TYPE_CHECKING:
    from bakeoff.components.tasks.complete.queries import Completed

log = logging.getLogger(__name__)


def complete(
    file: Annotated[Path, Argument(help="A table with the dataset's columns.")],
    threshold: Annotated[
        float, Option(min=0, max=1, help="Leave a cell empty if the guess is less confident.")
    ] = 0,
    missing: Annotated[list[str] | None, Option(help="A marker of a hole, such as NA.")] = None,
    literal: Annotated[list[str] | None, Option(help="A real value that looks like one.")] = None,
    time_format: Annotated[str, Option(help="Such as %d/%m/%Y, if not the dataset's.")] = "",
    dataset: Dataset = None,
    model: Model = None,
    out: Out = None,
) -> None:
    """Fill the holes in a table, and record each guess with its confidence."""
    from bakeoff.components.sources.reader import read_verbatim

    record = (
        out.with_suffix(f".cells{out.suffix}") if out and out.suffix.lower() != ".xlsx" else None
    )
    query = Query("complete", dataset, out, record)
    query.protect(file)
    markers = {"missing": missing or [], "literal": literal or []}
    options = {"threshold": threshold, "time_format": time_format, **markers}
    holes = Counter[bool]()

    def counted(parts: Iterable["Completed"]) -> Iterator["Completed"]:
        for part in parts:
            holes.update(part.cells["filled"].tolist())
            yield part

    parts = counted(query.load(model).stream(read_verbatim(file), str(file), **options))
    if out is None:
        _show(parts)
    elif record is None:
        _write_workbook(parts, out)
    else:
        _write_both(parts, out, record)
    log.info("Filled %s cells, and left %s guesses out.", f"{holes[True]:,}", f"{holes[False]:,}")
    if out:
        log.info("Wrote %s. The guesses are listed in %s.", out, record or "its sheet 'cells'")


def _show(parts: Iterator["Completed"]) -> None:
    from bakeoff.cli.display import SHOWN_ROWS, show_answer

    first = next(parts)
    table = first.table[:SHOWN_ROWS].astype(object)
    confidence = first.cells["confidence"][first.cells["filled"]]
    for row, column, sure in zip(*first.places(), confidence, strict=True):
        if row < len(table):
            table.iat[row, column] = f"{table.iat[row, column]!s} [{sure:.0%}]"
    show_answer(table, total=len(first.table) + sum(len(part.table) for part in parts))
    print("A guess has its confidence in brackets.")


def _write_workbook(parts: Iterable["Completed"], out: Path) -> None:
    from bakeoff.components.sources.writer import Workbook, writing

    with writing(out) as workbook:
        assert isinstance(workbook, Workbook)
        for part in parts:
            workbook.add(part.table, highlighted=set(zip(*part.places(), strict=True)))
            workbook.add(part.cells, "cells")


def _write_both(parts: Iterable["Completed"], out: Path, record: Path) -> None:
    from bakeoff.components.sources.writer import writing

    # The record is finished first, so that the table is never there without it.
    with writing(out) as table, writing(record) as cells:
        for part in parts:
            table.add(part.table)
            cells.add(part.cells)
