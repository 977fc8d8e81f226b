"""Writes an answer, a block of rows at a time, in the format that its file name asks for."""

import datetime
import json
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from numbers import Number
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from pandas.api.types import is_string_dtype

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.sources.cells import as_text

WORKBOOK_ROWS = 1_048_575
WORKBOOK_CHARACTERS = 32_767
Places = Collection[tuple[int, int]]  # rows and columns of a block


class Sink:
    def __init__(self, file: Path) -> None:
        self.file, self.started = file, False

    def add(self, block: pd.DataFrame) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """Called once, after the last block or a failure."""


class _Delimited(Sink):
    def add(self, block: pd.DataFrame) -> None:
        delimiter = "\t" if self.file.suffix == ".tsv" else ","
        _flat(block).to_csv(
            self.file, sep=delimiter, index=False, mode="a", header=not self.started
        )
        self.started = True


class _JSONLines(Sink):
    def add(self, block: pd.DataFrame) -> None:
        with self.file.open("a", encoding="utf-8") as stream:
            for row in _rows(block):
                record = dict(zip(block.columns, row, strict=True))
                print(_json(record), file=stream)


class _Parquet(Sink):
    def add(self, block: pd.DataFrame) -> None:
        columns = [pa.array(_one_type(cells), from_pandas=True) for _, cells in block.items()]
        table = pa.table(columns, list(block.columns))
        if not self.started:
            self.writer, self.started = pq.ParquetWriter(self.file, table.schema), True
        self.writer.write_table(table.cast(self.writer.schema))

    def close(self) -> None:
        if self.started:
            self.writer.close()


def _one_type(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    return as_text(cells) if cells.dtype == object else cells


class Workbook(Sink):
    """Text stays text: it never becomes a formula, a link or a number."""

    def __init__(self, file: Path) -> None:
        options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
        self.book, self.rows = xlsxwriter.Workbook(file, options), dict[str, int]()
        self.formats: dict[tuple[str, bool], Any] = {}

    def add(self, block: pd.DataFrame, sheet: str = "table", highlighted: Places = ()) -> None:
        page = self.book.get_worksheet_by_name(sheet) or self.book.add_worksheet(sheet)
        done = self.rows.get(sheet, 0)
        if done + len(block) > WORKBOOK_ROWS:
            raise UserError(f"a sheet holds only {WORKBOOK_ROWS:,} rows; use .csv or .parquet")
        for column, header in enumerate(block.columns if sheet not in self.rows else ()):
            page.write_string(0, column, str(header))
        for row, cells in enumerate(_rows(_flat(block))):
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    self._put(page, (done + row + 1, column), cell, (row, column) in highlighted)
        self.rows[sheet] = done + len(block)

    def close(self) -> None:
        self.book.close()

    def _put(self, page: Any, place: tuple[int, int], cell: object, highlight: bool) -> None:
        spelling = "General"
        if isinstance(cell, datetime.date | datetime.time):
            day = "yyyy-mm-dd" * isinstance(cell, datetime.date)
            spelling = f"{day} {'hh:mm:ss' * (type(cell) is not datetime.date)}".strip()
        elif not isinstance(cell, Number) or (isinstance(cell, int) and abs(cell) >= 10**15):
            cell = str(cell)  # a workbook keeps only 15 digits
        if (spelling, highlight) not in self.formats:
            colour = {"bg_color": "#FFEB9C"} if highlight else {}
            self.formats[spelling, highlight] = self.book.add_format(
                {"num_format": spelling} | colour
            )
        if isinstance(cell, str) and len(cell) > WORKBOOK_CHARACTERS:
            raise UserError(f"a workbook's cell holds only {WORKBOOK_CHARACTERS:,} characters")
        write = page.write_string if isinstance(cell, str) else page.write
        plain = (spelling, highlight) == ("General", False)
        write(*place, cell, None if plain else self.formats[spelling, highlight])


def _rows(block: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    return zip(*(_values(cells) for _, cells in block.items()), strict=True)


def _values(cells: "pd.Series[Any]") -> list[Any]:
    """Python's own, with None for an empty cell."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        return list(pa.array(cells).to_pylist())
    return cells.astype(object).where(cells.notna(), None).tolist()


def _flat(block: pd.DataFrame) -> pd.DataFrame:
    """Lists and mappings as JSON, for a format that has none."""
    block = block.copy(deep=False)
    for place, (_, cells) in enumerate(block.items()):
        if cells.dtype == object or (cells.dtype.kind == "O" and not is_string_dtype(cells.dtype)):
            flat = [
                _json(each) if isinstance(each, list | dict) else each for each in _values(cells)
            ]
            block.isetitem(place, pd.array(flat, object))
    return block


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


_SINKS: dict[str, type[Sink]] = {
    ".csv": _Delimited,
    ".tsv": _Delimited,
    ".parquet": _Parquet,
    ".jsonl": _JSONLines,
    ".xlsx": Workbook,
}


@contextmanager
def _draft_of(file: Path) -> Iterator[Path]:
    """The file appears whole or not at all."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, f"answer{file.suffix.lower()}")
            yield draft
            draft.replace(file)
    except OSError as error:
        raise UserError(f"cannot write {file}: {error.strerror}") from None
    except pa.ArrowException as error:
        raise UserError(f"cannot write {file}: {error}") from None


@contextmanager
def writing(file: Path) -> Iterator[Sink]:
    suffix = file.suffix.lower()
    if suffix not in _SINKS:
        raise UserError(f"{file}: {unknown('file type', suffix, _SINKS)}")
    with _draft_of(file) as draft, closing(_SINKS[suffix](draft)) as sink:
        yield sink


def write_table(table: pd.DataFrame, file: Path) -> None:
    with writing(file) as sink:
        sink.add(table)


def write_text(text: str, file: Path) -> None:
    with _draft_of(file) as draft:
        draft.write_text(text, encoding="utf-8")
