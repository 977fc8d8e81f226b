"""How a task describes its inputs. Fetching, typing and validation all work from this."""

from dataclasses import dataclass, field
from typing import Literal

ROW = "row"  # the number of the row in its file
FILE = "file"  # its file's name, where a source has several


@dataclass(frozen=True)
class Column:
    """`header` in the user's file, which is `name` from ingestion on."""

    name: str
    header: str
    type: Literal["id", "text", "prose", "number", "time", "clock"]
    required: bool = False
    unique: bool = False
    min_distinct: int = 0
    bounds: tuple[float, float] | None = None
    time_format: str | None = None
    shares_ids_with: str | None = None  # another table, which has a column of the same name
    missing: tuple[str, ...] = ()  # what stands for an empty cell
    doubtful: tuple[str, ...] = ()  # what might, so that the user must say
    may_be_unreadable: float = 0  # the share of such cells, or one, that is only warned of

    @property
    def unreadable(self) -> str:
        """The column that keeps the text of cells that are not of this type."""
        return f"{self.name} (unreadable)"


@dataclass(frozen=True)
class Table:
    name: str
    source: str
    columns: tuple[Column, ...]
    encoder: str | None = field(default=None, kw_only=True)  # turns prose or pictures into vectors
    key: tuple[str, ...] = field(default=(), kw_only=True)  # headers that tell a repeated row
    window_days: float | None = field(default=None, kw_only=True)  # of its column `time`


@dataclass(frozen=True)
class WideTable(Table):
    """One row a user and one column an item. Its three columns are the user, item and rating."""

    skip: tuple[str, ...]  # the headers that are not items
    unrated: float | None


@dataclass(frozen=True)
class Pictures(Table):
    """A folder of images. It becomes an array of pixels, and a table of the files' names."""

    height: int
    width: int


@dataclass(frozen=True)
class Timetable(Table):
    """A GTFS feed. It becomes a table of each line's stops, with typical times."""
