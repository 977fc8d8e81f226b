import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.components.errors import UserError
from bakeoff.components.sources.columns import typed
from bakeoff.components.sources.schema import Column, Table


def read(kind, cells, **options):
    table = Table("t", "t.csv", (Column("x", "X", kind, **options),))
    return typed(pd.DataFrame({"X": cells, "private": "secret"}, dtype="str"), table)


def test_columns_without_a_role_are_left_behind():
    assert list(read("id", ["a"]).columns) == ["row", "x"]


def test_ids_stay_text_unless_whole_numbers_were_saved_as_floats():
    assert list(read("id", ["007", "NA", "1.0", "1.5"])["x"]) == ["007", "NA", "1.0", "1.5"]
    assert list(read("id", ["7.0", "12.0", "7"])["x"]) == ["7", "12", "7"]


def test_a_cell_that_is_not_plainly_a_number_is_kept_aside():
    table = read("number", ["4.5", "4,5", "1e1", "NA", "1,234", "five", "inf"])
    assert list(table["x"].dropna()) == [4.5, 4.5, 10]
    assert list(table["x (unreadable)"].dropna()) == ["1,234", "five", "inf"]


@pytest.mark.parametrize(
    "cells",
    [
        ["1709640000", "1711368000"],
        ["1709640000000", "1711368000000"],
        ["1709640000.0", "1711368000.0"],
        ["2024-03-05 12:00", "2024-03-25T14:00:00+02:00"],
        ["05/03/2024 12:00", "25/03/2024 12:00"],
        ["3/5/2024 12:00", "3/25/2024 12:00"],
        ["05.03.2024 12:00:00", "25.03.2024 12:00:00"],
    ],
)
def test_times_in_the_usual_spellings(cells):
    expected = pd.to_datetime(["2024-03-05 12:00", "2024-03-25 12:00"], utc=True)
    assert list(read("time", cells)["x"]) == list(expected)


def test_nanoseconds_keep_all_their_bits():
    first, second = read("time", ["1709640000000000001", "1709640000000000002"])["x"]
    assert (second - first).value == 1


def test_day_or_month_first_is_never_guessed():
    with pytest.raises(UserError, match=r"03/04/2024.*time_format"):
        read("time", ["03/04/2024", "05/04/2024"])
    assert read("time", ["03/04/2024"], time_format="%d/%m/%Y")["x"][0].month == 4


def test_a_stand_in_date_is_kept_aside_and_a_wrong_format_is_named():
    assert list(read("time", ["2024-03-05", "9999-12-31"])["x"].isna()) == [False, True]
    for wrong in "%Y-%m-%d %H:%m", "%Q":
        with pytest.raises(UserError, match="time_format"):
            read("time", ["2024-03-05"], time_format=wrong)


SPELLINGS = {
    "seconds": lambda time: str(time.value // 10**9),
    "milliseconds": lambda time: str(time.value // 10**6),
    "iso": lambda time: time.isoformat(),
    "bangkok": lambda time: time.tz_convert("Asia/Bangkok").isoformat(),
    "slashes": lambda time: time.strftime("%Y/%m/%d %H:%M:%S"),
    "words": lambda time: time.strftime("%d %b %Y %H:%M:%S"),
    "american": lambda time: time.strftime("%B %d, %Y %I:%M:%S %p"),
}
MIXES = [[name] for name in SPELLINGS] + [["seconds", "milliseconds"], ["iso", "bangkok", "words"]]


def typed_column(cells, type_):
    table = Table("t", "t.csv", (Column("value", "value", type_),))
    return typed(pd.DataFrame({"value": cells}, dtype="str"), table)["value"]


@pytest.mark.parametrize("mix", MIXES, ids="+".join)
@given(seconds=st.lists(st.integers(4 * 10**8, 4 * 10**9), min_size=1, max_size=6))
def test_a_time_survives_any_usual_spelling(mix, seconds):
    times = pd.to_datetime(seconds, unit="s", utc=True)
    cells = [SPELLINGS[mix[row % len(mix)]](time) for row, time in enumerate(times)]
    assert list(typed_column(cells, "time")) == list(times)


@pytest.mark.parametrize(
    "cells",
    [
        ["20240305", "20241231"],
        ["20240305175724", "20241231000000"],
        ["5/3/24", "31/12/24"],
        ["05-Mar-24", "31-Dec-24"],
        ["45356", "45657"],
    ],
)
def test_dates_may_be_compact_or_a_workbooks_days(cells):
    assert list(typed_column(cells, "time").dt.strftime("%F")) == ["2024-03-05", "2024-12-31"]


@given(cents=st.integers(-(10**11), 10**11), marks=st.sampled_from([",.", ".,", " ,", "'."]))
def test_an_amount_survives_any_usual_marks(cents, marks):
    cell = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert list(typed_column([cell, f"{cell} €"], "number")) == [cents / 100] * 2
