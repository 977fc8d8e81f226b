"""Reads CSV files and their kin, a block of rows at a time."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

import clevercsv
import pandas as pd
from bs4.dammit import EncodingDetector, UnicodeDammit

from bakeoff.components.sources import limits, research
from bakeoff.components.sources.cells import BLOCK_ROWS, SAMPLE_ROWS, below_header
from bakeoff.components.sources.formats import MOVIELENS, RECBOLE, format_of, is_table

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENCODINGS = ["utf-8", "windows-1252"]  # in this order, where no byte-order mark says otherwise
DELIMITERS = [",", ";", "\t", "|"]
SWALLOWED_ROWS = 3
SAMPLE_CHARACTERS = 100_000


class Text(io.TextIOWrapper):
    """A text file, in the encoding of its first lines that are not plain ASCII."""

    def __init__(self, file: Path) -> None:
        with _unpacked(file) as stream:
            blocks = iter(
                lambda: stream.read(SAMPLE_CHARACTERS) + stream.readline(SAMPLE_CHARACTERS), b""
            )
            scanned = islice(blocks, limits.FILE_BYTES // SAMPLE_CHARACTERS)
            telling = next((each for each in scanned if not each.isascii() or b"\0" in each), b" ")
        body, marked = EncodingDetector.strip_byte_order_mark(telling)
        encoding = marked or UnicodeDammit(body, user_encodings=ENCODINGS).original_encoding
        stream = _unpacked(file)
        stream.read(len(telling) - len(body))
        super().__init__(stream, encoding, newline="")
        self.characters = 0

    def read(self, size: int | None = -1) -> str:
        text = super().read(size)
        self.characters += len(text)
        limits.refuse_past(limits.FILE_BYTES, self.characters, "it", "bytes")
        if "\0" in text:
            raise ValueError("it holds NUL bytes, so it is damaged or is not text")
        return text.removesuffix("\x1a")


def _unpacked(file: Path) -> Any:
    if file.suffix.lower() != ".zip":
        return OPENERS.get(file.suffix.lower(), open)(file, "rb")
    with zipfile.ZipFile(file) as archive:
        tables = [name for name in archive.namelist() if is_table(PurePosixPath(name))]
        if len(tables) != 1:
            raise ValueError(f"it must hold one table, and holds {len(tables)}: unpack it")
        return archive.open(tables[0])


def read_delimited(file: Path, verbatim: bool) -> Iterator[pd.DataFrame]:
    with Text(file) as text:
        sample = "\n".join(text.read(SAMPLE_CHARACTERS).splitlines()[:SAMPLE_ROWS])
    if not sample.strip():
        return
    if format_of(file) in RECBOLE + MOVIELENS and (known := research.layout(sample.split("\n")[0])):
        with Text(file) as text:
            yield from research.read_lines(text, *known)
        return
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=DELIMITERS)
    delimiter = (dialect and dialect.delimiter) or ","
    # pandas must be told the width, as it would take that of a title. One more catches a spill.
    width = max(line.count(delimiter) for line in sample.split("\n")) + 1
    limits.refuse_past(
        limits.COLUMNS, min(line.count(delimiter) for line in sample.split("\n")), "it", "columns"
    )
    with Text(file) as text:
        grids = pd.read_csv(
            text,
            sep=delimiter,
            names=range(width + 1),
            dtype="str",
            na_filter=False,
            skip_blank_lines=verbatim and width > 1,
            skipinitialspace=not verbatim or f'{delimiter} "' in sample,
            chunksize=BLOCK_ROWS,
        )
        for block in below_header(grids, may_spill=False):
            _refuse_swallowed_rows(block, delimiter)
            yield block


def _refuse_swallowed_rows(block: pd.DataFrame, delimiter: str) -> None:
    """A stray quote, such as that of `12" screen`, can make one cell of all up to the next."""
    for _, cells in block.items():
        for row, cell in cells[cells.str.contains("\n", regex=False)].str.split("\n").items():
            inner = cell[1:-1]
            if len(inner) >= SWALLOWED_ROWS and {line.count(delimiter) for line in inner} == {
                block.shape[1] - 1
            } != {0}:
                raise ValueError(f"a quote in row {row!s} is not closed for {len(cell):,} rows")
