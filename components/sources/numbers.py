"""Reads numbers as people write them."""

import numpy as np
import pandas as pd

NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
# A whole cell, what parts its thousands, and its decimal mark.
SPELLINGS = [
    (r"[-+]?(\d+,(\d{1,2}|\d{4,})|(0|\d{4,}),\d{3}|\d{1,3}([ .']\d{3})+,\d+)", r"[ .']", ","),
    (r"[-+]?\d{1,3}(([ ,']\d{3})+\.\d+|(,\d{3}){2,}|([ ']\d{3})+)", r"[ ,']", "."),
]


def as_numbers(text: "pd.Series[str]") -> "pd.Series[float]":
    """`4,5` is 4.5, and `1,234.5` is 1234.5. `1,234` could be either of two, and is left unread."""
    numeric = text.str.fullmatch(NUMBER)
    if len(odd := text[~numeric & text.notna()]):
        odd = odd.str.replace(r"^([-+]?)[$€£¥] ?| ?[$€£¥]$", r"\1", regex=True)
        for spelling, thousands, point in SPELLINGS:
            fitting = odd.str.fullmatch(spelling)
            plain = odd.str.replace(thousands, "", regex=True).str.replace(point, ".")
            odd = odd.mask(fitting, plain)
        text = text.copy()
        text[~numeric & text.notna()] = odd.array
        numeric = text.str.fullmatch(NUMBER)
    numbers = text.where(numeric).astype("float64[pyarrow]").astype("float64")
    return numbers.where(np.isfinite(numbers))
