"""Reads CSV files and their kin, a block of rows at a time."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import clevercsv
import pandas as pd
from bs4.dammit import EncodingDetector, UnicodeDammit

from bakeoff.components.sources.cells import BLOCK_ROWS, SAMPLE_ROWS, below_header

ENCODINGS = ["utf-8", "windows-1252"]  # in this order, where no byte-order mark says otherwise
DELIMITERS = [",", ";", "\t", "|"]
SAMPLE_CHARACTERS = 100_000


class Text(io.TextIOWrapper):
    """A text file, in the encoding of its first lines that are not plain ASCII."""

    def __init__(self, file: Path) -> None:
        with file.open("rb") as stream:
            lines = iter(partial(stream.readlines, SAMPLE_CHARACTERS), [])
            telling = next((each for each in map(b"".join, lines) if not each.isascii()), b" ")
        body, marked = EncodingDetector.strip_byte_order_mark(telling)
        encoding = marked or UnicodeDammit(body, user_encodings=ENCODINGS).original_encoding
        stream = file.open("rb")
        stream.seek(len(telling) - len(body))
        super().__init__(stream, encoding, newline="")

    def read(self, size: int | None = -1) -> str:
        text = super().read(size)
        if "\0" in text:
            raise ValueError("it holds NUL bytes, so it is damaged or is not text")
        return text.removesuffix("\x1a")


def read_delimited(file: Path, verbatim: bool) -> Iterator[pd.DataFrame]:
    with Text(file) as text:
        sample = "\n".join(text.read(SAMPLE_CHARACTERS).splitlines()[:SAMPLE_ROWS])
    if not sample.strip():
        return
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=DELIMITERS)
    delimiter = (dialect and dialect.delimiter) or ","
    # pandas must be told the width, as it would take that of a title. One more catches a spill.
    width = max(line.count(delimiter) for line in sample.split("\n")) + 1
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
        yield from below_header(grids, may_spill=False)
