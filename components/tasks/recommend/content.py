"""Encodes the item table's text, tags and numbers, and finds each item's picture."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from bakeoff.components.tasks.recommend.catalogue import NO_PICTURE, Catalogue, Vocabularies
from bakeoff.components.tasks.recommend.schema import Dataset, Items

MAX_WORDS = 64  # of each item
MAX_VOCABULARY = 20_000
MAX_GENRES = 100
NUMBER_BANDS = 20


def build_catalogue(ids: "pd.Index[str]", tables: Path, settings: Dataset) -> Catalogue:
    items = pd.DataFrame(index=ids)
    if settings.items:
        items = pd.read_parquet(tables / "items.parquet").set_index("item").reindex(ids)
    items = items.reset_index(drop=True)
    word_list, words = _words(items)
    tag_list, genres, tags = _tags(items, settings.items)
    picture_rows, pixels = np.full(len(ids), NO_PICTURE), None
    if settings.images:
        pictured = pd.Index(pd.read_parquet(tables / "images.parquet")["item"])
        picture_rows = pictured.get_indexer(ids).astype(np.int64)
        pixels = np.load(tables / "images.npy", mmap_mode="r")
    titles = pd.Index(items.reindex(columns=["title"])["title"], dtype="str")
    vocabularies = Vocabularies(words=word_list, tags=tag_list, genres=genres)
    return Catalogue(ids, titles, vocabularies, words, tags, picture_rows, pixels)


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
