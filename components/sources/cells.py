"""From a file's cells to plain text, whatever its format, and from a grid to a table."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

BLOCK_ROWS = 65_536
SAMPLE_ROWS = 100


def as_text(cells: "pd.Series[Any]") -> "pd.Series[str]":
    """Without outer spaces, and missing where that leaves nothing. Numbers are as in a CSV file."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        cells = _arrow_text(cells)
    elif cells.dtype == object:
        cells = cells.map(_flatten, na_action="ignore")
    text = cells.astype("str").str.replace("\N{NO-BREAK SPACE}", " ").str.replace("\r\n", "\n")
    text = text.str.strip()
    return text.mask(text == "")


def _arrow_text(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    column = pa.chunked_array(pa.array(cells))
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return pd.Series(column.to_pylist(), cells.index, object).map(_flatten, na_action="ignore")
    text: pd.Series[str] = column.cast(pa.large_string()).to_pandas().set_axis(cells.index)
    return text.mask(text == "nan") if pa.types.is_floating(column.type) else text


def _flatten(value: object) -> str:
    """A list, such as a film's genres, is spelled as it would be in a CSV file."""
    return "|".join(map(str, value)) if isinstance(value, list) else str(value)


def below_header(grids: Iterable[pd.DataFrame], may_spill: bool) -> Iterator[pd.DataFrame]:
    """The header is the first row that fills most of the table's width, as no title does."""
    headers = None
    for grid in grids:
        grid.index += 1
        if headers is None:
            sample = grid.head(SAMPLE_ROWS).apply(as_text)
            filled = sample.count(axis="columns")
            if not filled.any():
                return
            row = filled.index[filled > filled[filled > 0].quantile(0.9, "higher") / 2][0]
            named = len(np.trim_zeros(sample.iloc[row - 1].notna().to_numpy(), "b"))
            headers = list(map(str, grid.iloc[row - 1].fillna("")))[: None if may_spill else named]
            grid = grid.iloc[row:]
        beyond = grid.iloc[:, len(headers) :]
        spilled = beyond[(beyond != "").any(axis="columns")].apply(as_text).dropna(how="all")
        if not spilled.empty:
            raise ValueError(f"row {spilled.index[0]} has more cells than the header")
        yield grid.iloc[:, : len(headers)].set_axis(headers, axis="columns")
