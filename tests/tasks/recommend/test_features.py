from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.recommend.schema import SplitSettings
from bakeoff.components.tasks.recommend.split import cut_points
from tests import synthetic


def log(**users):
    rows = [(user, item, 3, time) for user, seen in users.items() for time, item in enumerate(seen)]
    return pd.DataFrame(rows, columns=["user", "item", "rating", "time"])


def spelled(features, histories):
    ids = features.everything.catalogue.ids[histories.items]
    return ["".join(ids[histories.rows == row]) for row in range(len(histories))]


def of_lengths(*lengths):
    return synthetic.histories(*map(range, lengths))


def test_the_split_of_short_and_long_histories():
    validation, test = cut_points(of_lengths(1, 2, 3, 4, 7, 20, 100), SplitSettings())
    assert list(validation) == [1, 2, 1, 2, 4, 14, 70]
    assert list(test) == [1, 2, 2, 3, 5, 17, 85]


@given(st.integers(3, 500), st.integers(1, 49), st.integers(1, 49))
def test_each_part_gets_an_event(length, validation_percent, test_percent):
    split = SplitSettings(validation_percent=validation_percent, test_percent=test_percent)
    (validation,), (test,) = cut_points(of_lengths(length), split)
    assert 0 < validation < test < length


def test_leave_last_out():
    validation, test = cut_points(of_lengths(2, 3, 100), SplitSettings(by="last"))
    assert (list(validation), list(test)) == ([2, 1, 98], [2, 2, 99])


def test_a_split_by_date_trains_on_nothing_later_than_it_scores(tmp_path):
    table = synthetic.events()
    table["time"] += table["user"].astype(int) // 10
    features = synthetic.features(tmp_path, table, split={"by": "date"})
    training = features.training.histories
    (before, validation), (_, test) = features.held_out("validation"), features.held_out("test")
    assert (
        training.times.max() < validation.times.min() <= validation.times.max() < test.times.min()
    )
    assert len(training.items) / len(table) == pytest.approx(0.7, abs=0.04)
    assert before.lengths.min() > 0


def test_event_types_say_what_is_predicted_and_what_is_seen(tmp_path):
    # Lower case is a view, and upper case a purchase.
    table = log(u="aaAbAacCdD", v="abBcdDaaeC")
    table["kind"] = table["item"].str.isupper().map({True: "buy", False: "view"})
    table["item"] = table["item"].str.lower()
    events = synthetic.EVENTS | {"type": "kind", "predict": ["buy"]}
    split = {"validation_percent": 30, "test_percent": 20}
    features = synthetic.features(tmp_path, table, events=events, items=None, split=split)
    everything = features.everything.histories
    assert spelled(features, everything) == ["aaabaccdd", "abbcddaaec"], "only a purchase repeats"
    assert spelled(features, everything.keep(everything.seen)) == ["acd", "bdc"]
    assert spelled(features, features.held_out("validation")[1]) == ["c", "d"]
    assert spelled(features, features.held_out("test")[1]) == ["d", "c"]

    with pytest.raises(UserError, match="did you mean 'buy'"):
        synthetic.features(tmp_path, table, events=events | {"predict": ["buys"]}, items=None)


def test_leave_last_out_holds_out_the_last_events_to_predict():
    history = replace(of_lengths(7), wanted=np.array([0, 1, 0, 1, 0, 1, 0], bool))
    assert list(map(list, cut_points(history, SplitSettings(by="last")))) == [[3], [5]]


@pytest.mark.parametrize("time", ["time", None])
def test_a_view_at_the_time_of_its_purchase_cannot_give_it_away(tmp_path, time):
    bought = synthetic.events().assign(kind=["buy", "BUY"] * 1680)
    table = pd.concat([bought.assign(kind="view"), bought])
    events = synthetic.EVENTS | {"type": "kind", "predict": ["Buy"], "time": time}
    features = synthetic.features(tmp_path, table, events=events)
    assert features.everything.histories.wanted.sum() == len(bought)
    past, future = (each.matrix(synthetic.N_ITEMS) for each in features.held_out("test"))
    assert (past * future).sum() == 0 < future.sum()


def test_training_knows_nothing_of_held_out_events(tmp_path):
    features = synthetic.features(tmp_path, log(u="abxy", v="bcaz", w="ab"), items=None)
    assert spelled(features, features.training.histories) == ["ab", "bc", "ab"]
    assert list(features.training.catalogue.ids) == ["b", "a", "c"]
    assert [spelled(features, part) for part in features.held_out("validation")] == [
        ["ab", "bc"],
        ["x", "a"],
    ]
    assert [spelled(features, part) for part in features.held_out("test")] == [
        ["ab", "bca"],
        ["y", "z"],
    ]


def test_a_repeat_counts_once_at_its_first_time(tmp_path):
    features = synthetic.features(tmp_path, log(u="abac", v="abc"), items=None)
    assert spelled(features, features.everything.histories) == ["abc", "abc"]
    assert features.summary["Repeated events left out"] == "1"


def test_equal_times_follow_neither_the_file_nor_the_ids(tmp_path_factory):
    table = synthetic.events().assign(time=0).sort_values(["user", "item"])
    first, shuffled = (
        synthetic.features(tmp_path_factory.mktemp("ties"), rows).everything
        for rows in (table, table.sample(frac=1, random_state=0))
    )
    ids = first.catalogue.ids[first.histories.items]
    assert list(ids) == list(shuffled.catalogue.ids[shuffled.histories.items])
    rising = (ids[1:] > ids[:-1])[np.diff(first.histories.rows) == 0]
    assert rising.mean() == pytest.approx(0.5, abs=0.03)


def test_events_need_neither_ratings_nor_times(tmp_path):
    bare = synthetic.EVENTS | {"rating": None, "time": None}
    histories = synthetic.features(tmp_path, events=bare).everything.histories
    assert len(histories.items) == 240 * 14
    assert np.isnan(histories.ratings).all()


def test_too_little_data_is_explained(tmp_path):
    with pytest.raises(UserError, match="3 or more items"):
        synthetic.features(tmp_path, log(u="ab", v="b"), items=None)
