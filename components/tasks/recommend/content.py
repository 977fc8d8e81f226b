"""Encodes the item table's text, tags and numbers, and finds each item's picture."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from bakeoff.components.tasks.recommend.catalogue import NO_PICTURE, Catalogue, Vocabularies
from bakeoff.components.tasks.recommend.histories import Floats, Ints
from bakeoff.components.tasks.recommend.schema import Items, LogDataset

MAX_WORDS = 64  # of each item
MAX_VOCABULARY = 20_000
MAX_GENRES = 100
NUMBER_BANDS = 20
COMPONENTS = 64


def build_catalogue(ids: "pd.Index[str]", tables: Path, settings: LogDataset) -> Catalogue:
    items = pd.DataFrame(index=ids)
    if settings.items:
        items = pd.read_parquet(tables / "items.parquet").set_index("item").reindex(ids)
    items = items.reset_index(drop=True)
    word_list, words = _words(items)
    tag_list, genres, tags = _tags(items, settings.items)
    names = [table.name for table in settings.tables() if table.encoder]
    encoded = {name: _encoded(ids, tables, name) for name in names}
    vocabularies = Vocabularies(
        words=word_list,
        tags=tag_list,
        genres=genres,
        separators=settings.items.tags if settings.items else {},
        picture_features=encoded["images"].shape[1] if "images" in encoded else 0,
    )
    return Catalogue(
        ids=ids,
        attributes=_attributes(items, settings.items),
        vocabularies=vocabularies,
        words=words,
        tags=tags,
        vectors=np.hstack([np.empty((len(ids), 0), np.float32), *encoded.values()]),
        picture_rows=_rows(ids, tables, "images")
        if settings.images
        else np.full(len(ids), NO_PICTURE),
        pixels=np.load(tables / "images.npy", mmap_mode="r") if settings.images else None,
    )


def _rows(ids: "pd.Index[str]", tables: Path, table: str) -> Ints:
    """Where each item stands in a table, or -1."""
    listed = pd.Index(pd.read_parquet(tables / f"{table}.parquet", columns=["item"])["item"])
    return np.asarray(listed.get_indexer(ids), np.int64)


def _attributes(items: pd.DataFrame, settings: Items | None) -> pd.DataFrame:
    columns = {"title": items.reindex(columns=["title"])["title"].astype("str")}
    for column in settings.table().columns if settings else ():
        if column.name != "item":
            columns.setdefault(column.header, items[column.name])
    return pd.DataFrame(columns)


def _encoded(ids: "pd.Index[str]", tables: Path, table: str) -> Floats:
    """A pretrained encoder's vectors, cut to their principal components. Zeros for no content."""
    vectors, rows = np.load(tables / f"{table}-vectors.npy"), _rows(ids, tables, table)
    present = np.flatnonzero((rows >= 0) & vectors.any(axis=1)[rows])
    centred = vectors[rows[present]] - vectors[rows[present]].mean(axis=0)
    components = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :COMPONENTS]
    reduced = np.zeros((len(ids), components.shape[1]), np.float32)
    reduced[present] = centred @ components
    return reduced / (reduced[present].std() or np.float32(1))


def _vocabulary(terms: "pd.Series[str]") -> "pd.Index[str]":
    """The terms that several items share, commonest first. `terms` is indexed by item."""
    counts = terms.rename("term").reset_index().drop_duplicates()["term"].value_counts()
    shared = counts[counts > 1].sort_index().sort_values(ascending=False, kind="stable")
    vocabulary: pd.Index[str] = shared.index[:MAX_VOCABULARY].astype("str")
    return vocabulary


def _words(items: pd.DataFrame) -> tuple[list[str], NDArray[np.int32]]:
    text = pd.Series("", index=items.index, dtype="str")
    for _, cells in items.filter(regex="^(title$|text:)").items():
        text += " " + cells.fillna("")
    terms = text.str.casefold().str.findall(r"\w+").explode().dropna()
    vocabulary = _vocabulary(terms)
    codes = pd.Series(vocabulary.get_indexer(pd.Index(terms)) + 1, index=terms.index)
    codes = codes[codes > 0].groupby(level=0).head(MAX_WORDS)
    places = codes.groupby(level=0).cumcount().to_numpy()
    words = np.zeros((len(items), places.max(initial=0) + 1), np.int32)
    words[codes.index.to_numpy(np.int64), places] = codes
    return ["", *vocabulary], words


def _tags(items: pd.DataFrame, settings: Items | None) -> tuple[list[str], int, csr_array]:
    """A number becomes a tag too: that of the band of equal counts that it falls in."""
    columns: list[pd.Series[str]] = []
    for header, separator in settings.tags.items() if settings else ():
        parts = items[f"tags:{header}"].str.split(separator, regex=False).explode().dropna()
        parts = parts.astype("str").str.strip()
        columns.append(f"{header}=" + parts[parts != ""])
    for header in settings.numbers if settings else ():
        bands = np.ceil(items[f"number:{header}"].dropna().rank(pct=True) * NUMBER_BANDS)
        columns.append(f"{header} band " + pd.Series(bands, dtype=int).astype("str"))

    vocabularies = [_vocabulary(terms) for terms in columns]
    vocabulary = pd.Index([tag for tags in vocabularies for tag in tags], dtype="str")
    terms = pd.concat([pd.Series(dtype="str"), *columns])
    codes = vocabulary.get_indexer(pd.Index(terms))
    places = (terms.index.to_numpy(np.int64)[codes >= 0], codes[codes >= 0])
    counts = csr_array((np.ones(len(places[0])), places), shape=(len(items), len(vocabulary)))
    genres = min(len(vocabularies[0]), MAX_GENRES) if settings and settings.tags else 0
    return list(vocabulary), genres, (counts > 0).astype(np.float32)
