"""The files of MovieLens, which have no header, and those of RecBole, whose headers have types."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import pandas as pd

from bakeoff.components.sources.cells import BLOCK_ROWS

RATINGS = ["userId", "movieId", "rating", "timestamp"]
FLAGS = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
# By the delimiter and the number of cells.
HEADERS = {
    ("::", 3): ["movieId", "title", "genres"],
    ("::", 4): RATINGS,
    ("::", 5): ["userId", "gender", "age", "occupation", "zip code"],
    ("\t", 4): RATINGS,
    ("|", 5): ["userId", "age", "gender", "occupation", "zip code"],
    ("|", 24): ["movieId", "title", "released", "video", "url", *FLAGS.split()],
}
TYPED_HEADER = re.compile(r"(.+):(token|token_seq|float|float_seq)$")


def layout(first_line: str) -> tuple[str, list[str], bool] | None:
    """The delimiter and the headers, and whether that line is a header. None if it is neither's."""
    typed = [TYPED_HEADER.fullmatch(cell) for cell in first_line.split("\t")]
    if all(typed):
        return "\t", first_line.split("\t"), True
    for (delimiter, width), headers in HEADERS.items():
        cells = first_line.split(delimiter)
        if len(cells) == width and cells[0].isdigit():
            return delimiter, headers, False
    return None


def read_lines(
    lines: Iterable[str], delimiter: str, headers: list[str], headed: bool
) -> Iterator[pd.DataFrame]:
    """Neither quotes its cells."""
    lines, done = islice(lines, headed, None), int(headed)
    while block := list(islice(lines, BLOCK_ROWS)):
        text = pd.Series(block, range(done + 1, done + len(block) + 1), "str").str.rstrip("\r\n")
        grid = text.str.split(delimiter, expand=True, regex=False)
        if grid.shape[1] > len(headers):
            raise ValueError(f"row {grid[len(headers)].first_valid_index()!s} has too many cells")
        yield _plainly(
            grid.reindex(columns=range(len(headers)))
            .astype("str")
            .set_axis(headers, axis="columns")
        )
        done += len(block)


def _plainly(table: pd.DataFrame) -> pd.DataFrame:
    """Lists are spelled as in a CSV file, parted by bars."""
    if FLAGS.split()[-1] in table:
        flags = table[FLAGS.split()] == "1"
        genres = ["|".join(flags.columns[row]) for row in flags.to_numpy()]
        return table[["movieId", "title", "released"]].assign(genres=genres)
    for header in table.filter(regex=r"(?i)^(?!.*(title|name|description|text)).*:token_seq$"):
        table[header] = table[header].str.strip().str.replace(r"\s+", "|", regex=True)
    return table.rename(columns=lambda header: TYPED_HEADER.sub(r"\1", header))
