import pandas as pd
import pytest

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
