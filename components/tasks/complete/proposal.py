"""Proposes a `complete` dataset's settings and models from a look at the user's table."""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.columns import NO_VALUE
from bakeoff.components.sources.numbers import as_numbers
from bakeoff.components.sources.reader import find_header, read_table
from bakeoff.components.sources.roles import DATE, refuse_other_roles, undecided
from bakeoff.components.sources.times import ISO, read_dates
from bakeoff.components.tasks.complete import COMPLETE
from bakeoff.components.tasks.complete.schema import MARKERS
from bakeoff.components.tasks.task import Inputs, Proposal

log = logging.getLogger(__name__)
MANY_RECORDS = 300_000
CODE_WORDS = {"code", "zip", "zipcode", "postcode", "id", "no", "district", "ward", "zone"}
LONGEST_AMOUNT = 7  # digits
BIRTHDAY = re.compile(r"birth|born|dob", re.IGNORECASE)
PROSE_WORDS = 8
MOST_DISTINCT = 0.5  # of its cells; a column with more different values is an id, or free text
FEWEST_NUMBERS = 20  # fewer different whole numbers are taken for codes


def propose(inputs: Inputs, spell: Callable[[Path], str]) -> Proposal:
    inputs.refuse("items", "images", "users", "stations")
    refuse_other_roles(inputs.columns, ["time", "time_format"])
    table = read_table(inputs.data)
    known = table.mask(table.isin(MARKERS))
    records: dict[str, Any] = {"source": spell(inputs.data), "categories": [], "numbers": []}
    dates, unused = list[str](), list[str]()
    time = inputs.columns.get("time") and find_header(
        inputs.columns["time"], table.columns, str(inputs.data)
    )
    for header in table.columns:
        cells = known[find_header(header, table.columns, str(inputs.data))].dropna()
        if header == time or cells.str.match(DATE).mean() > 0.9:
            (unused if header != time and BIRTHDAY.search(header) else dates).append(header)
        elif role := _role(header, cells):
            records[role].append(header)
        else:
            unused.append(header)
    if not (records["categories"] or records["numbers"]):
        raise UserError(f"{inputs.data} has no column of categories or numbers to fill")
    if not time and len(dates) > 1:
        raise undecided("time", dates, inputs.data)
    if time := time or next(iter(dates), None):
        records["time"] = time
        records["time_format"] = inputs.columns.get("time_format") or _time_format(
            known[time], f"{inputs.data}, column '{time}'"
        )
    else:
        log.warning("No time column was found, so the file's order is taken for the order in time.")
    if unused := unused + [header for header in dates if header != time]:
        log.warning(
            "Never filled, as they are ids, dates, free text or empty: %s", ", ".join(unused)
        )
    records |= _markers(table, records)
    if any(table[header].str.contains(r",\d\d?$").any() for header in records["numbers"]):
        records["decimal"] = ","
    settings = {key: value for key, value in records.items() if value}
    models: dict[str, dict[str, Any]] = {kind: {} for kind in COMPLETE.models}
    if len(table) > MANY_RECORDS:  # a few passes do, and the slowest rivals are not worth it
        models = {
            "repconv_rnn_ae": {"epochs": 4},
            "autoencoder": {"epochs": 4},
            "nearest": {},
            "mode": {},
        }
    return Proposal({"records": settings}, models)


def _role(header: str, cells: "pd.Series[str]") -> str | None:
    words, distinct = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", header) or [""], cells.nunique()
    last = words[-1].casefold()
    if cells.empty or (last in ("id", "uuid", "guid") and distinct > len(cells) / 20):
        return None
    numbers = as_numbers(stated := cells[~cells.str.lower().isin(NO_VALUE)])
    if len(numbers) and numbers.notna().all():
        if (numbers % 1 != 0).any():
            return "numbers"
        if distinct == len(cells) and (
            numbers.is_monotonic_increasing or stated.str.len().min() > LONGEST_AMOUNT
        ):
            return None
        if last not in CODE_WORDS and not _are_codes(stated, numbers):
            return "numbers"
    wordy = cells.str.count(r"\S+").mean() >= PROSE_WORDS and distinct > len(cells) / 10
    return None if wordy or distinct > MOST_DISTINCT * len(cells) else "categories"


def _are_codes(cells: "pd.Series[str]", numbers: "pd.Series[float]") -> bool:
    """Whole numbers that name things: few, padded with zeros, or in runs far apart."""
    values = numbers.drop_duplicates().sort_values()
    if len(values) < FEWEST_NUMBERS or cells.str.match(r"0\d").any():
        return True
    steps, lengths = values.diff().dropna(), values.astype("int64").astype(str).str.len()
    return bool(lengths.nunique() == 1 and (steps == 1).mean() > 0.5 and (steps > 20).mean() > 0.05)


def _time_format(cells: "pd.Series[str]", shown_as: str) -> str | None:
    """Written down now, as a short file to fill may not show whether the day comes first."""
    if as_numbers(cells).count() >= cells.count() / 2:
        return None
    spelling, _ = read_dates(cells, shown_as)
    return None if spelling == ISO else spelling


def _markers(table: pd.DataFrame, records: dict[str, Any]) -> dict[str, Any]:
    """A marker is a hole if it stands among numbers, or in several columns with no empty cell."""
    missing, literal = [], dict[str, list[str]]()
    for marker in MARKERS:
        holders = [header for header in table.columns if (table[header] == marker).any()]
        doubtful = [header for header in holders if header in records["categories"]]
        numeric = any(
            as_numbers(table[each]).count() > table[each].ne(marker).sum() / 2 for each in holders
        )
        if numeric or (doubtful and not table.isna().any(axis=None) and len(holders) > 1):
            missing.append(marker)
            log.warning(
                "'%s' is taken for a hole. Where it is a real value, list it under `literal`.",
                marker,
            )
            continue
        for header in doubtful:
            literal.setdefault(header, []).append(marker)
            log.warning(
                "'%s' in '%s' is taken for a real value. If it is a hole, move it to `missing`.",
                marker,
                header,
            )
    return {"missing": missing, "literal": literal}
