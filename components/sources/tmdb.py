"""The source `tmdb:links.csv`: an item table, or posters, for the films that the file lists."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.ids import as_ids
from bakeoff.components.sources.reader import find_header, read_table
from bakeoff.components.sources.tmdb_api import CONNECTIONS, TMDB

log = logging.getLogger(__name__)
CAST = 5
PROGRESS_EVERY = 500
T = TypeVar("T")


def film_table(links: Path, cache: Path) -> pd.DataFrame:
    """The links file's first column, and what TMDB says of each film that it has."""
    films = _films(links, TMDB(cache))
    return pd.DataFrame(map(_row, films), index=films.index).reset_index()


def posters(links: Path, cache: Path) -> Iterator[tuple[str, bytes]]:
    """Each poster's file name, which is its item's id, and its bytes."""
    tmdb = TMDB(cache)
    paths = _films(links, tmdb).map(lambda film: film.get("poster_path")).dropna()
    for (item, path), content in zip(paths.items(), _each(tmdb.poster, paths), strict=True):
        if content:
            yield f"{item}{PurePosixPath(path).suffix}", content


def _films(links: Path, tmdb: TMDB) -> "pd.Series[Any]":
    table = read_table(links)
    ids = as_ids(table[find_header("tmdbId", table.columns, str(links))].dropna())
    if len(wrong := ids[~ids.str.fullmatch("[0-9]+")]):
        raise UserError(f"{links}, row {wrong.index[0]}: '{wrong.iloc[0]}' is not a TMDB id")
    items = pd.Index(as_ids(table.iloc[:, 0]).loc[ids.index], name=table.columns[0])
    films = pd.Series(list(_each(tmdb.movie, ids)), index=items, dtype=object).dropna()
    log.info(
        "TMDB has %d of %d films; %d have no tmdbId", len(films), len(table), len(table) - len(ids)
    )
    if films.empty:
        raise UserError(f"TMDB has none of the films in {links}")
    return films


def _each(get: Callable[[str], T], keys: Iterable[str]) -> Iterator[T]:
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        for done, answer in enumerate(pool.map(get, keys), start=1):
            if done % PROGRESS_EVERY == 0:
                log.info("TMDB: %d fetched", done)
            yield answer
    finally:
        pool.shutdown(cancel_futures=True)


def _row(film: dict[str, Any]) -> dict[str, object]:
    def names(entries: Iterable[dict[str, Any]]) -> str:
        return "|".join(entry["name"] for entry in entries)

    credits = film.get("credits", {})
    return {
        "title": film.get("title"),
        "overview": film.get("overview"),
        "genres": names(film.get("genres", [])),
        "director": names(each for each in credits.get("crew", []) if each["job"] == "Director"),
        "cast": names(credits.get("cast", [])[:CAST]),
        "year": (film.get("release_date") or "")[:4],
        "runtime": str(film.get("runtime") or ""),  # 0 stands for unknown
    }
