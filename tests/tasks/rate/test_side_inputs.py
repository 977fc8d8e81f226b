import numpy as np
import pandas as pd
import pytest

from bakeoff.components.tasks.rate import metrics, proposal
from bakeoff.components.tasks.rate.queries import Answers
from bakeoff.components.tasks.task import Inputs
from tests import synthetic

USERS = {"source": "users.csv", "user": "user", "categories": ["club"]}
SMALL = {"width": 16, "epochs": 15, "batch_size": 128, "learning_rate": 0.02, "device": "cpu"}


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    """Each user has one rating, high for their club's genre. Those from 900 on have none."""
    folder, numbers = tmp_path_factory.mktemp("sparse"), np.arange(904)
    users = pd.DataFrame({"user": numbers, "club": synthetic.GENRES * 226})
    users.to_csv(folder / "users.csv", index=False)
    items = np.random.default_rng(0).integers(24, size=900)
    events = users[:900].assign(
        item=[f"i{n}" for n in items], rating=2 + 3 * (items % 4 == numbers[:900] % 4), time=0
    )
    return synthetic.features(folder, events, task="rate", users=USERS, split={"by": "random"})


def test_attributes_carry_tourists_with_one_rating_or_none(sparse):
    def rmse(kind, **settings):
        return metrics.score(
            synthetic.fitted("rate", kind, sparse, **settings), sparse, "test"
        ).overall()["rmse"]

    assert rmse("ncf", **SMALL) < 0.5 * min(rmse("bias"), rmse("ncf", attributes=False, **SMALL))


def test_a_new_tourist_and_a_new_place_are_rated_from_their_attributes(sparse):
    pairs = pd.DataFrame({"user": ["901", "901", "stranger"], "item": ["i101", "i102", "i101"]})
    liked, not_liked, unknown = Answers(synthetic.fitted("rate", "ncf", sparse, **SMALL)).rate(
        pairs
    )["rating"]
    assert liked > 3.5 > unknown > not_liked


def test_a_wide_table_on_any_scale_is_the_long_one(tmp_path):
    long = synthetic.ratings().assign(rating=lambda table: table["rating"] / 8)
    wide = long.pivot(index="user", columns="item", values="rating").assign(name="someone")
    wide.to_csv(tmp_path / "wide.csv", na_rep="NA")
    events = proposal.propose(Inputs(tmp_path / "wide.csv"), str).settings["events"]
    assert (events["wide"], events["skip"]) == (True, ["name"])
    from_wide = synthetic.features(tmp_path, task="rate", events=events).everything
    untimed = {role: header for role, header in synthetic.EVENTS.items() if role != "time"}
    from_long = synthetic.features(tmp_path, long, task="rate", events=untimed).everything
    assert from_wide.catalogue.ids.equals(from_long.catalogue.ids)
    assert np.array_equal(from_wide.histories.items, from_long.histories.items)
    assert np.array_equal(from_wide.histories.ratings, from_long.histories.ratings)
