"""The body of each query, and how it is put to a champion. No field is ever taken for a path."""

import base64
from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from bakeoff.components.settings import Settings
from bakeoff.components.sources import limits

Ids = Annotated[list[str], Field(min_length=1, max_length=limits.REQUEST_ROWS)]
K = Annotated[int, Field(ge=1, le=1000)]
Rows = list[dict[str, Any]]


class Verb(Settings):
    def ask(self, answers: Any, unavailable: list[str]) -> dict[str, Rows]:
        raise NotImplementedError


def _rows(table: Any) -> Rows:
    """From a DataFrame, or a mapping of columns. JSON has no NaN."""
    columns = {
        str(name): [None if cell is pd.NA or cell != cell else cell for cell in cells.tolist()]
        for name, cells in table.items()
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


class _Filtered(Verb):
    k: K = 10
    allow: list[str] | None = None
    deny: list[str] = []
    where: list[str] = []
    cap: str = ""
    columns: list[str] = []

    def options(self, answers: Any, unavailable: list[str]) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in _Filtered.model_fields}
        return given | {"deny": self.deny + answers.known_items(unavailable)}


class Recommend(_Filtered):
    """For a `user`, a `history` of items, or both: the history then follows the user's own."""

    user: str | None = None
    history: list[str] = Field([], max_length=limits.REQUEST_ROWS)
    include_seen: bool = False
    explain: bool = False

    def ask(self, answers: Any, unavailable: list[str]) -> dict[str, Rows]:
        options = self.options(answers, unavailable) | {
            "include_seen": self.include_seen,
            "explain": self.explain,
        }
        return {"rows": _rows(answers.columns([self.user], [self.history], **options))}


class Similar(_Filtered):
    items: Ids

    def ask(self, answers: Any, unavailable: list[str]) -> dict[str, Rows]:
        return {"rows": _rows(answers.similar(self.items, **self.options(answers, unavailable)))}


class Pair(Settings):
    user: str
    item: str


class Rate(Verb):
    pairs: list[Pair] = Field(min_length=1, max_length=limits.REQUEST_ROWS)

    def ask(self, answers: Any, unavailable: list[str]) -> dict[str, Rows]:
        return {"rows": _rows(answers.rate(pd.DataFrame(map(dict, self.pairs))))}


class Complete(Verb):
    """A hole is null, or left out. The answer's `cells` is the record of the guesses."""

    rows: Rows = Field(min_length=1, max_length=limits.REQUEST_ROWS)
    threshold: float = 0
    missing: list[str] = []
    literal: list[str] = []
    time_format: str = ""

    def ask(self, answers: Any, unavailable: list[str]) -> dict[str, Rows]:
        options = self.model_dump(exclude={"rows"})
        completed = answers.complete(pd.DataFrame(self.rows, dtype=object), **options)
        return {"rows": _rows(completed.table), "cells": _rows(completed.cells)}


class Classify(Verb):
    """Each image is a file's bytes in base64, as is an answer's `heat_map`."""

    images: Ids
    k: K = 1
    explain: bool = False

    def ask(self, answers: Any, unavailable: list[str]) -> dict[str, Rows]:
        answer = answers.predict(
            pd.DataFrame({"image": self.images}), k=self.k, explain=self.explain
        )
        if "heat_map" in answer:
            answer["heat_map"] = answer["heat_map"].map(
                lambda png: base64.b64encode(png).decode(), na_action="ignore"
            )
        return {"rows": _rows(answer)}


class Profile(Verb):
    user: str | None = None
    history: list[str] = Field([], max_length=limits.REQUEST_ROWS)

    def ask(self, answers: Any, unavailable: list[str]) -> dict[str, Rows]:
        return {"rows": _rows(answers.predict(pd.DataFrame([dict(self)])))}


class Route(Verb):
    user: str | None = None
    history: list[str] = Field([], max_length=limits.REQUEST_ROWS)
    start: str
    end: str | None = None
    at: str = "9:00"
    budget: str | None = None
    stops: int | None = None
    types: list[str] = []
    must: list[str] = []
    avoid: list[str] = []
    alternatives: int = 1
    include_seen: bool = False

    def ask(self, answers: Any, unavailable: list[str]) -> dict[str, Rows]:
        closed = [f"place:{item}" for item in answers.known_items(unavailable)]
        return {"rows": _rows(answers.route(**dict(self) | {"avoid": self.avoid + closed}))}


VERBS: dict[str, type[Verb]] = {
    each.__name__.lower(): each
    for each in (Recommend, Similar, Rate, Complete, Classify, Profile, Route)
}
