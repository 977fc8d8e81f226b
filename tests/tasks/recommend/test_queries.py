import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.components.errors import UserError
from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.recommend.models.ease import EASE
from bakeoff.components.tasks.recommend.queries import Answers
from tests import synthetic

EVENTS = synthetic.events()
ITEMS = synthetic.items().assign(year=range(1900, 2020), shelf=list("ABC") * 40).set_index("item")
ITEMS.loc["0042"] = ["New, and never chosen", "silent", 2020, "A"]
ITEMS.loc["3.0"] = ITEMS.loc["3.1"] = ITEMS.loc["0042"]
ITEMS.loc["i0", "genre"] = "comedy | horror"
SEEN = set(EVENTS["item"][EVENTS["user"] == "007"])


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    items = synthetic.ITEMS | {"numbers": ["year"], "keep": ["shelf"]}
    folder = tmp_path_factory.mktemp("queries")
    features = synthetic.features(folder, item_table=ITEMS.reset_index(), items=items)
    model = EASE(EASE.Settings(), features.everything)
    model.fit(Trial())
    return Answers(model)


def test_everyone_gets_k_items_that_they_have_not_seen(answers):
    answer = answers.recommend(k=4)
    assert list(answer.columns) == ["user", "item", "rank", "score", "title", "basis"]
    assert list(answer["rank"]) == [1, 2, 3, 4] * 240
    assert answer.merge(EVENTS, on=["user", "item"]).empty


def test_a_k_beyond_the_catalogue_gives_all_that_is_unseen(answers):
    assert len(answers.recommend("007", k=1000)) == len(ITEMS) - 14


def test_each_row_of_a_request_says_which_case_applied(answers, caplog):
    request = pd.DataFrame(
        {"user": ["007", "seven", "new"], "history": [None, None, ["i2", "gone"]]}
    )
    answer = answers.predict(request, k=1)
    assert list(answer["basis"]) == ["user", "popular", "history"]
    assert answer["item"][1] == EVENTS["item"].value_counts().index[0]
    assert "history: unknown, and so left out: gone" in caplog.text


def test_a_history_beside_a_known_user_follows_their_own(answers):
    first = answers.recommend("007")["item"][0]
    own = list(EVENTS["item"][EVENTS["user"] == "007"])
    extended = answers.predict(pd.DataFrame({"user": ["007"], "history": [[first]]}))
    assert list(extended["item"]) == list(answers.recommend(history=[*own, first])["item"])


def test_ids_may_be_numbers_and_no_users_give_no_rows(answers):
    assert answers.recommend(100.0).equals(answers.recommend(["100"]))
    assert answers.recommend([]).empty


def test_bad_requests_name_the_cause(answers):
    with pytest.raises(UserError, match=r"k: .* greater than 0"):
        answers.recommend("007", k=0)
    with pytest.raises(UserError, match="column 'user'"):
        answers.recommend(pd.DataFrame({"customer": ["007"]}))


some_items = st.sets(st.sampled_from(list(ITEMS.index)), max_size=60)


@given(some_items, some_items, st.integers(1900, 2020), st.sampled_from(["007", "nobody"]))
def test_filters_come_before_the_top_k_and_bind_the_fallback_too(answers, allow, deny, year, user):
    whole = answers.recommend(user, k=1000)["item"]
    eligible = [item for item in whole if item in allow - deny and ITEMS["year"][item] >= year]
    answer = answers.recommend(user, k=5, allow=allow, deny=deny, where=f"year >= {year}")
    assert list(answer["item"]) == eligible[:5]


@pytest.mark.parametrize(
    ("where", "count"),
    [
        (["genre=Horror"], 31),
        (["genre!=horror"], 92),
        (["genre=western|musical", "shelf=A"], 20),
        (["year=1950"], 1),
        (["year<1900"], 0),
    ],
)
def test_conditions(answers, where, count):
    assert len(answers.recommend("nobody", k=1000, where=where)) == count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "genre!=horor"}, "did you mean 'horror'"),
        ({"where": "gnere=horror"}, "did you mean 'genre'"),
        ({"where": "genre>3"}, "not a column of numbers"),
        ({"where": "year>soon"}, "not a number"),
        ({"where": "horror"}, "not a condition"),
        ({"cap": "genre"}, "not a cap"),
        ({"denny": ["i1"]}, "did you mean 'deny'"),
    ],
)
def test_a_mistaken_option_is_never_ignored(answers, options, message):
    with pytest.raises(UserError, match=message):
        answers.recommend("007", **options)


def test_a_cap_passes_over_items_whose_category_is_full(answers):
    whole = answers.recommend("007", k=1000, columns="shelf")
    expected = whole.groupby("shelf").head(2)["item"]
    assert list(answers.recommend("007", k=5, cap="shelf=2")["item"]) == list(expected[:5])
    assert list(answers.recommend("007", k=9, cap="shelf=2")["item"]) == list(expected)


def test_exclusions_apply_to_their_own_user(answers):
    plain = answers.recommend(["003", "007"], k=2)
    exclude = pd.DataFrame({"user": ["007"], "item": [plain["item"][2]]})
    answer = answers.recommend(["003", "007"], k=1, exclude=exclude)
    assert list(answer["item"]) == [plain["item"][0], plain["item"][3]]


def test_seen_items_come_back_when_asked_for(answers):
    assert set(answers.recommend("007", k=1000, include_seen=True)["item"]) >= SEEN


def test_an_explanation_names_the_past_item_of_the_same_genre(answers):
    answer = answers.recommend(history=["i1", "i2"], k=10, explain=True, columns="genre")
    assert set(answer["genre"]) == {"horror", "western"}
    first_cause = answer["because"].str.split("; ").str[0]
    assert list(first_cause) == list(
        answer["genre"].map(ITEMS["title"].groupby(ITEMS["genre"]).first())
    )


def test_similar_refuses_an_unknown_item(answers):
    with pytest.raises(UserError, match="unknown item 'i999'"):
        answers.similar("i999")


def test_a_barred_item_never_slips_through(answers):
    first, second, third = answers.recommend("007", k=3)["item"]
    table = pd.DataFrame({"user": ["007"], "item": [first]})
    assert answers.recommend("007", k=1, deny=table, allow=None)["item"][0] == second
    request = pd.DataFrame({"user": ["007"], "exclude": [[second]]})
    assert answers.recommend(request, k=1, exclude=table)["item"][0] == third
    assert list(answers.recommend("007", allow=["3.0", "3.1"], deny="3.0")["item"]) == ["3.1"]
    for mangled in {"deny": [42]}, {"exclude": table.assign(user=7)}:
        with pytest.raises(UserError, match="lost its leading zeros"):
            answers.recommend("007", **mangled)
    with pytest.raises(UserError, match="must be a DataFrame"):
        answers.recommend("007", exclude=[first])


def test_a_model_that_cannot_place_a_new_item_says_so(answers):
    assert set(answers.recommend(history=["0042"])["basis"]) == {"popular"}
    with pytest.raises(UserError, match="knows nothing about the item '0042'"):
        answers.similar("0042")
