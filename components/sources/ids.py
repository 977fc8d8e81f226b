"""One spelling for an id, whether it comes from a table or a file name."""

import pandas as pd


def as_ids(text: "pd.Series[str]") -> "pd.Series[str]":
    """Among whole numbers, `7.0` is the id 7 saved as a float. Accents are composed."""
    codes, distinct = pd.factorize(text)
    ids = distinct.str.normalize("NFC")
    if ids.str.fullmatch(r"-?\d+(\.0)?").all():
        ids = ids.str.removesuffix(".0")
    return pd.Series(ids.array.take(codes, allow_fill=True), index=text.index, dtype="str")
