"""From a source's files to one typed table, with a count of every row that is left out."""

from pathlib import Path

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.sources.columns import lengthened, typed
from bakeoff.components.sources.ids import as_ids
from bakeoff.components.sources.reader import find_header, read_blocks
from bakeoff.components.sources.schema import FILE, Table, WideTable

USUAL = 0.98  # a date more than a window past this quantile is wild, and does not move the window
FIRST_CLOCK = pd.Timestamp("1975", tz="UTC")


class Counts(Record):
    """Rows, by what became of them."""

    figures: dict[str, int] = {}


def take_in(files: list[Path], table: Table) -> tuple[pd.DataFrame, dict[str, int]]:
    """The files are typed together, as one day's dates may not show which number is the month."""
    headers = list(dict.fromkeys([*(column.header for column in table.columns), *table.key]))
    parts, empty = [], 0
    for file in files:
        shown_as = table.source if len(files) == 1 else f"{table.source}: {file.name}"
        for block in read_blocks(file, shown_as):
            rows = block.dropna(how="all")
            empty += len(block) - len(rows)
            rows = lengthened(rows, table) if isinstance(table, WideTable) else rows
            own = [find_header(header, rows.columns, shown_as) for header in headers]
            parts.append((file.name, rows[own].set_axis(headers, axis="columns")))
    if not sum(len(part) for _, part in parts):
        raise UserError(f"{table.source} has no rows")
    origins = pd.Categorical([name for name, _ in parts]).repeat([len(part) for _, part in parts])
    cells = pd.concat(part for _, part in parts)
    del parts
    rows = typed(cells, table)
    if len(files) > 1:
        rows[FILE] = origins
    counts = {"rows read": len(rows) + empty, "empty rows left out": empty}
    if table.key:
        keys = cells[list(table.key)].reset_index(drop=True).apply(as_ids)
        keys = keys.mask(keys.isin(["NULL", "null", r"\N"]))
        repeats = keys.duplicated(keep="last") & keys.notna().all(axis="columns")
        rows, counts["repeats of a key left out"] = rows[~repeats], int(repeats.sum())
    if table.window_days:
        window, times = pd.Timedelta(days=table.window_days), rows["time"]
        if times.max() < FIRST_CLOCK:
            raise UserError(f"{table.source}: window_days needs dates, and its times are a counter")
        start = times[times <= times.quantile(USUAL, "lower") + window].max() - window
        old = rows["time"] < start
        rows, counts["rows before the window left out"] = rows[~old], int(old.sum())
    return rows.reset_index(drop=True), counts
