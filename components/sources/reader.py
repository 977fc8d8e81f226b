"""The one reader of users' tables. Every cell comes out as text, so that `007` stays `007`."""

import json
import logging
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from lzma import LZMAError
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.sources import limits
from bakeoff.components.sources.cells import BLOCK_ROWS, as_text, below_header
from bakeoff.components.sources.formats import DELIMITED, format_of

log = logging.getLogger(__name__)
MALFORMED = (
    UserError,
    ValueError,
    OSError,
    EOFError,
    pa.ArrowException,
    BadZipFile,
    LZMAError,
    zlib.error,
)


def read_table(file: Path, shown_as: str | None = None, may_be_empty: bool = False) -> pd.DataFrame:
    """Cells as text without outer spaces, empty ones as missing, indexed by their row number."""
    blocks = [block.dropna(how="all") for block in read_blocks(file, shown_as)]
    table = pd.concat(blocks) if blocks else pd.DataFrame()
    if table.empty and not may_be_empty:
        raise UserError(f"{shown_as or file} has no rows")
    return table


def read_blocks(file: Path, shown_as: str | None = None) -> Iterator[pd.DataFrame]:
    """`read_table` a block at a time, with its empty rows."""
    for block in map(plain, _blocks(file, shown_as, verbatim=False)):
        longest = max(
            (cells.str.len().max() for _, cells in block.items() if cells.count()), default=0
        )
        limits.refuse_past(
            limits.CELL_CHARACTERS, longest, f"a cell of {shown_as or file}", "characters"
        )
        yield block


def read_verbatim(file: Path) -> Iterator[pd.DataFrame]:
    """Blocks of rows, with every cell, type and header as the file has it."""
    return _blocks(file, None, verbatim=True)


def plain(block: pd.DataFrame) -> pd.DataFrame:
    """The named columns, as text."""
    block = block.rename(columns=lambda header: str(header).strip())
    block = block.drop(columns="", errors="ignore")
    columns = {number: as_text(cells) for number, (_, cells) in enumerate(block.items())}
    return pd.DataFrame(columns, block.index).set_axis(block.columns, axis="columns")


def _blocks(file: Path, shown_as: str | None, verbatim: bool) -> Iterator[pd.DataFrame]:
    shown_as, suffix = shown_as or str(file), format_of(file)
    if suffix not in _READERS:
        raise UserError(f"{shown_as}: {unknown('file type', suffix, _READERS)}")
    if not file.is_file():
        raise UserError(f"{shown_as}: there is no such file")
    try:
        limit = limits.WORKBOOK_BYTES if suffix == ".xlsx" else limits.FILE_BYTES
        limits.refuse_past(limit, file.stat().st_size, "it", "bytes")
        for block in _READERS[suffix](file, verbatim):
            limits.refuse_past(limits.COLUMNS, block.shape[1], "it", "columns")
            yield block
    except MALFORMED as error:
        raise UserError(f"{shown_as} cannot be read: {str(error).strip()}") from None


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


# Each reader imports its own libraries. A registered model uses this module, but none of those.


def _read_delimited(file: Path, verbatim: bool) -> Iterator[pd.DataFrame]:
    from bakeoff.components.sources.delimited import read_delimited

    return read_delimited(file, verbatim)


def _read_workbook(file: Path, verbatim: bool) -> Iterator[pd.DataFrame]:
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(
            file, None, engine="calamine", header=None, dtype=object, na_filter=False
        )
    except CalamineError as error:
        raise ValueError(error) from None
    # A cover sheet or a few notes may come first.
    most = max(map(len, sheets.values()))
    name, grid = next(pair for pair in sheets.items() if len(pair[1]) >= min(most / 10, 50))
    if sum(not sheet.empty for sheet in sheets.values()) > 1:
        log.warning("%s: only its sheet '%s' is read", file.name, name)
    return below_header([grid if verbatim else grid.map(_unless_rounded)], may_spill=True)


def _unless_rounded(cell: object) -> object:
    """A workbook keeps 15 digits of a number. A longer one must not pass for an id."""
    return f"{cell:.16e}" if type(cell) is int and abs(cell) >= 2**53 else cell


def _read_parquet(file: Path, verbatim: bool) -> Iterator[pd.DataFrame]:
    done = 0
    with pq.ParquetFile(file) as parquet:
        batches = (
            parquet.iter_batches(BLOCK_ROWS) if parquet.metadata.num_rows else [parquet.read()]
        )
        for batch in batches:
            block = batch.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
            yield block.set_axis(range(done + 1, done + len(block) + 1))
            done += len(block)


def _read_json_lines(file: Path, verbatim: bool) -> Iterator[pd.DataFrame]:
    keys = list({key: None for _, row in _objects(file) for key in row}) if verbatim else None
    objects = _objects(file)
    while rows := dict(islice(objects, BLOCK_ROWS)):
        yield pd.DataFrame(list(rows.values()), list(rows), keys, dtype=object)


def _objects(file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    from bakeoff.components.sources.delimited import Text

    with Text(file) as text:
        for number, line in enumerate(text, start=1):
            try:
                if line.strip():
                    yield number, {**json.loads(line)}
            except (ValueError, TypeError):
                raise ValueError(f"line {number} is not a JSON object") from None


_READERS: dict[str, Callable[[Path, bool], Iterator[pd.DataFrame]]] = {
    **dict.fromkeys(DELIMITED, _read_delimited),
    ".ndjson": _read_json_lines,
    ".parquet": _read_parquet,
    ".jsonl": _read_json_lines,
    ".xlsx": _read_workbook,
}
