"""One spelling for an id, whether it comes from a table or a file name."""

import pandas as pd

from bakeoff.components.errors import UserError


def as_ids(text: "pd.Series[str]", shown_as: str = "") -> "pd.Series[str]":
    """Among whole numbers, `7.0` is the id 7 saved as a float. Accents are composed.

    Ids that are `shown_as` something must be whole: one that a spreadsheet has rounded is refused.
    """
    codes, distinct = pd.factorize(text)
    ids = distinct.str.normalize("NFC")
    if shown_as and len(rounded := ids[ids.str.fullmatch(r"\d\.\d+[eE]\+\d\d")]):
        raise UserError(
            f"{shown_as}: '{rounded[0]}' is a long id that a spreadsheet has rounded. "
            "Export it again with that column as text."
        )
    if ids.str.fullmatch(r"-?\d+(\.0)?").all():
        ids = ids.str.removesuffix(".0")
    return pd.Series(ids.array.take(codes, allow_fill=True), index=text.index, dtype="str")
