"""One spelling for an id, whether it comes from a file, a file name or a query."""

import pandas as pd


def as_ids(text: "pd.Series[str]") -> "pd.Series[str]":
    """`7.0` is how the id 7 is saved from a column of floats. Accents are composed."""
    codes, distinct = pd.factorize(text)
    ids = distinct.str.normalize("NFC")
    if ids.str.fullmatch(r"-?\d+\.0").all():
        ids = ids.str.removesuffix(".0")
    return pd.Series(ids.array.take(codes, allow_fill=True), index=text.index, dtype="str")
