import pandas as pd
import pytest

from bakeoff.components.errors import UserError
from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.recommend.models.ease import EASE
from bakeoff.components.tasks.recommend.queries import Answers
from tests import synthetic

EVENTS = synthetic.events()


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    model = EASE(EASE.Settings(), synthetic.features(tmp_path_factory.mktemp("q")).everything)
    model.fit(Trial())
    return Answers(model)


def test_everyone_gets_k_items_that_they_have_not_seen(answers):
    answer = answers.recommend(k=4)
    assert list(answer.columns) == ["user", "item", "rank", "score", "title", "basis"]
    assert list(answer["rank"]) == [1, 2, 3, 4] * 240
    assert answer.merge(EVENTS, on=["user", "item"]).empty


def test_a_k_beyond_the_catalogue_gives_all_that_is_unseen(answers):
    assert len(answers.recommend("007", k=1000)) == synthetic.N_ITEMS - 14


def test_each_row_of_a_request_says_which_case_applied(answers):
    request = pd.DataFrame({"user": ["007", "7", "new"], "history": [None, None, ["i2", "gone"]]})
    answer = answers.predict(request, k=1)
    assert list(answer["basis"]) == ["user", "popular", "history"]
    assert answer["item"][1] == EVENTS["item"].value_counts().index[0]
    assert answers.unknown_items(["i2", "gone"]) == ["gone"]


def test_a_history_beside_a_known_user_follows_their_own(answers):
    first = answers.recommend("007")["item"][0]
    own = list(EVENTS["item"][EVENTS["user"] == "007"])
    extended = answers.predict(pd.DataFrame({"user": ["007"], "history": [[first]]}))
    assert list(extended["item"]) == list(answers.recommend(history=[*own, first])["item"])


def test_ids_may_be_numbers_and_no_users_give_no_rows(answers):
    assert answers.recommend(100).equals(answers.recommend(["100"]))
    assert answers.recommend([]).empty


def test_bad_requests_name_the_cause(answers):
    with pytest.raises(UserError, match="at least 1"):
        answers.recommend("007", k=0)
    with pytest.raises(UserError, match="column 'user'"):
        answers.recommend(pd.DataFrame({"customer": ["007"]}))
