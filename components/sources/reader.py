"""The one reader of users' tables. Every cell comes out as text, so that `007` stays `007`."""

import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import python_calamine
from bs4.dammit import UnicodeDammit

from bakeoff.components.errors import UserError, unknown

ENCODINGS = ["utf-8", "windows-1252"]  # in this order, where no byte-order mark says otherwise
DELIMITERS = [",", ";", "\t", "|"]
SAMPLE_ROWS = 100
SAMPLE_CHARACTERS = 100_000
_MALFORMED = (ValueError, OSError, pa.ArrowException, python_calamine.CalamineError)


def read_table(file: Path, shown_as: str | None = None, may_be_empty: bool = False) -> pd.DataFrame:
    """Cells as text without outer spaces, empty ones as missing, indexed by their row number."""
    shown_as = shown_as or str(file)
    suffix = file.suffix.lower()
    if suffix not in _READERS:
        raise UserError(f"{shown_as}: {unknown('file type', suffix, _READERS)}")
    if not file.is_file():
        raise UserError(f"{shown_as}: there is no such file")
    try:
        table = _READERS[suffix](file)
    except _MALFORMED as error:
        raise UserError(f"{shown_as} cannot be read: {str(error).strip()}") from None
    table = table.drop(columns="", errors="ignore").astype("str").apply(_tidy).dropna(how="all")
    if table.empty and not may_be_empty:
        raise UserError(f"{shown_as} has no rows")
    return table.rename(columns=str.strip)


def header_key(header: str) -> str:
    """What two spellings of one header have in common: `User ID` is `user_id`."""
    return "".join(header.casefold().replace("_", " ").replace("-", " ").split())


def find_header(wanted: str, headers: Iterable[str], shown_as: str) -> str:
    known = list(headers)
    matches = [header for header in known if header == wanted]
    matches = matches or [header for header in known if header_key(header) == header_key(wanted)]
    if not matches:
        raise UserError(f"{shown_as}: {unknown('column', wanted, known)}")
    if len(matches) > 1:
        raise UserError(f"{shown_as} has {len(matches)} columns called '{wanted}'; rename one")
    return matches[0]


def _tidy(cells: "pd.Series[str]") -> "pd.Series[str]":
    cells = cells.astype("str").str.replace("\N{NO-BREAK SPACE}", " ").str.strip()
    return cells.mask(cells == "")


def _decode(file: Path) -> str:
    return UnicodeDammit(file.read_bytes(), user_encodings=ENCODINGS).unicode_markup or ""


def _below_header(grid: pd.DataFrame) -> pd.DataFrame:
    """The header is the first row that fills most of the table's width, as no title does."""
    grid.index += 1
    filled = grid.head(SAMPLE_ROWS).apply(_tidy).count(axis="columns")
    if not filled.any():
        return pd.DataFrame()
    row = filled.index[filled > filled[filled > 0].quantile(0.9, "higher") / 2][0]
    headers = list(_tidy(grid.iloc[row - 1]).fillna(""))
    return grid.iloc[row:].set_axis(headers, axis="columns")


def _read_delimited(file: Path) -> pd.DataFrame:
    text = _decode(file).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    if not text.strip():
        return pd.DataFrame()
    if "\0" in text:
        raise ValueError("it holds NUL bytes, so it is damaged or is not text")
    sample = "\n".join(text[:SAMPLE_CHARACTERS].split("\n")[:SAMPLE_ROWS])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=DELIMITERS)
    delimiter = (dialect and dialect.delimiter) or ","
    # pandas must be told the width, as it would take that of a title. It refuses a longer row.
    width = max(line.count(delimiter) for line in sample.split("\n")) + 1
    grid = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=delimiter,
        names=range(width),
        dtype="str",
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    table = _below_header(grid)
    named = len(np.trim_zeros(table.columns != "", "b"))
    spilled = table.iloc[:, named:].apply(_tidy).dropna(how="all")
    if not spilled.empty:
        raise ValueError(f"row {spilled.index[0]} has more cells than the header")
    return table


def _read_workbook(file: Path) -> pd.DataFrame:
    grid = pd.read_excel(file, engine="calamine", header=None, dtype="str", na_filter=False)
    return _below_header(grid)


def _read_parquet(file: Path) -> pd.DataFrame:
    table = pq.read_table(file)
    columns = {name: _as_text(table[name]) for name in table.column_names}
    return pd.DataFrame(columns).set_axis(range(1, len(table) + 1))


def _as_text(column: "pa.ChunkedArray") -> "pd.Series[str]":
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return pd.Series(map(_flatten, column.to_pylist()), dtype="str")
    cells: pd.Series[str] = column.cast(pa.large_string()).to_pandas()
    if pa.types.is_floating(column.type):
        return cells.mask(cells == "nan")
    return cells


def _read_json_lines(file: Path) -> pd.DataFrame:
    rows = {}
    for number, line in enumerate(_decode(file).split("\n"), start=1):
        try:
            row = json.loads(line.strip() or "{}", parse_int=str, parse_float=str)
            rows[number] = {key: _flatten(value) for key, value in row.items()}
        except (ValueError, AttributeError):
            raise ValueError(f"line {number} is not a JSON object") from None
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype="str")


def _flatten(value: object) -> str | None:
    """A list, such as a film's genres, is spelled as it would be in a CSV file."""
    if isinstance(value, list):
        return "|".join(map(str, value))
    return None if value is None else str(value)


_READERS: dict[str, Callable[[Path], pd.DataFrame]] = {
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".txt": _read_delimited,
    ".parquet": _read_parquet,
    ".jsonl": _read_json_lines,
    ".xlsx": _read_workbook,
}
