import json
import re

import pytest

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.results import Evaluation
from tests import synthetic


def failure(folder, *arguments, **settings):
    project = synthetic.write_project(folder, *arguments, **settings)
    with pytest.raises(UserError) as caught:
        synthetic.run_stages(project, "validate")
    assert not project.outputs("shop").validation.exists()
    return str(caught.value)


def spoiled(column, value, rows=(3, 10)):
    table = synthetic.events().astype(object)
    table.loc[list(rows), column] = value
    return table


@pytest.mark.parametrize(
    ("column", "value", "fault"),
    [
        ("user", None, "is empty"),
        ("time", None, "is empty"),
        ("time", "soon", "is not a date or time"),
        ("rating", "five", "is not a number"),
        ("rating", "inf", "is not a number"),
        ("rating", 50, "is outside 1 to 5"),
    ],
)
def test_a_failure_names_the_file_the_column_the_count_and_rows(tmp_path, column, value, fault):
    events = synthetic.EVENTS | {"rating_scale": [1, 5]}
    message = failure(tmp_path, spoiled(column, value), events=events)
    assert f"events.csv, column '{column}': in 2 of 3,360 rows it {fault}" in message
    assert re.findall(r"row (\d+):", message) == ["5", "12"]
    assert f"{column}='{value or ''}" in message


def test_one_user_is_too_few(tmp_path):
    assert "at least 2 different" in failure(tmp_path, synthetic.events(users=1))


def test_items_must_be_unique_and_share_the_events_ids(tmp_path):
    twice = synthetic.items().iloc[[0, *range(120)]]
    assert "in 2 of 121 rows it is repeated" in failure(tmp_path, item_table=twice)
    foreign = synthetic.items().assign(item=range(120))
    assert "barely overlap" in failure(tmp_path, item_table=foreign)


def test_a_broken_picture_is_named(tmp_path):
    synthetic.write_posters(tmp_path / "posters")
    (tmp_path / "posters/i7.png").write_bytes(b"cut off")
    assert "is not a usable image\n  i7.png" in failure(tmp_path, images=synthetic.IMAGES)


def test_data_docs_keep_text_as_text_and_load_nothing(tmp_path):
    markup = "<script>alert(1)</script>"
    items = synthetic.items().assign(**{markup: markup})
    settings = synthetic.ITEMS | {"numbers": [markup]}
    failure(tmp_path, spoiled("rating", markup), item_table=items, items=settings)
    page = (tmp_path / "data/bakeoff/shop/data_docs.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search(r"<script|<link|<img|https?://", page)


def test_tolerated_rows_are_left_out_and_counted_with_their_reason(tmp_path):
    log = synthetic.events().astype({"time": object})
    log.loc[:9, "user"], log.loc[8:12, "time"] = None, "soon"
    assert "in 10 of 3,360 rows it is empty" in failure(
        tmp_path, log, validation={"tolerate": {"user": 0.2, "time": 1}}
    )
    project = synthetic.write_project(
        tmp_path, log, validation={"tolerate": {"User": 0.5, "time": 1}}
    )
    summary = Evaluation.read(synthetic.run_stages(project, "evaluate").evaluation).summary
    assert summary["Events: rows left out because 'user' is empty"] == "10"
    assert summary["Events: rows left out because 'time' is not a date or time"] == "3"
    assert (summary["Events: rows read"], summary["Events"]) == ("3,360", "3,347")


@pytest.mark.parametrize(
    ("expectation", "cause"),
    [
        (
            {"type": "expect_column_values_to_be_in_set", "column": "Rating", "value_set": [1, 2]},
            "column 'rating': in ",
        ),
        (
            {"type": "expect_table_row_count_to_be_between", "table": "items", "min_value": 500},
            "and has 120",
        ),
        (
            {"type": "expect_column_mean_to_be_betwen"},
            "did you mean 'expect_column_mean_to_be_between'",
        ),
        (
            {"type": "expect_column_values_to_be_unique", "column": "price"},
            "among the columns with a role",
        ),
    ],
)
def test_a_users_own_expectation_is_checked(tmp_path, expectation, cause):
    assert cause in failure(tmp_path, validation={"expect": [expectation]})


def test_a_tolerance_makes_no_rule_stricter(tmp_path):
    table = spoiled("item", None)
    own = {"type": "expect_column_values_to_not_be_in_set", "column": "item", "mostly": 0.5}
    banned = [f"i{number}" for number in range(5)]
    validation = {"tolerate": {"item": 0.1}, "expect": [own | {"value_set": banned}]}
    project = synthetic.write_project(
        tmp_path, table, item_table=synthetic.items()[20:], validation=validation
    )
    outputs = synthetic.run_stages(project, "validate")
    left_out = json.loads(outputs.validation.read_text())["left_out"]["events"]
    assert len(left_out) == 2 + table["item"].isin(banned).sum()
