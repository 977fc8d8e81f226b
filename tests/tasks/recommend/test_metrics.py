import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.comparison import estimate
from bakeoff.components.tasks.recommend.metrics import measure
from bakeoff.components.tasks.recommend.ranking import top_k
from tests.synthetic import histories


def ranked(scores, past, k):
    scores = np.array(scores, np.float32)
    return top_k(lambda batch: scores[batch.users], past, scores.shape[1], k)


def test_every_metric_against_a_case_worked_out_on_paper():
    # The lists are [1, 2, 3] and [0, 1, 2]. Item 9 is beyond the catalogue, and so a miss.
    lists = ranked([[6, 5, 4, 3, 2, 1]] * 2, histories([0], [5]), k=3)
    overall = measure(lists, histories([2, 9], [4]), n_items=6, k=3).overall()
    assert overall.to_dict() == pytest.approx(
        {
            "ndcg_at_3": 0.63093 / 1.63093 / 2,
            "recall_at_3": 1 / 4,
            "precision_at_3": 1 / 6,
            "f1_at_3": 0.4 / 2,
            "hit_rate_at_3": 1 / 2,
            "mrr_at_3": 1 / 4,
            "coverage_at_3": 4 / 6,
        },
        abs=1e-5,
    )


def random_case(users=200, signal=0.0):
    random = np.random.default_rng(0)
    relevant = random.random((users, 40)) < 0.2
    relevant[:, 0] = True
    scores = random.random(relevant.shape) + signal * relevant
    lists = ranked(scores, histories(*[[]] * users), k=10)
    return relevant, scores, measure(lists, histories(*map(np.flatnonzero, relevant)), 40, 10)


def test_ndcg_agrees_with_scikit_learn():
    relevant, scores, measured = random_case()
    assert measured.overall()["ndcg_at_10"] == pytest.approx(ndcg_score(relevant, scores, k=10))


def test_intervals_match_the_standard_error_and_pairing_sharpens_them():
    plain, better = random_case()[2], random_case(signal=0.02)[2]
    estimates = estimate({"plain": [plain], "better": [better]})
    result = estimates["plain"].against(estimates["better"], "ndcg_at_10")
    own = result.metrics["ndcg_at_10"]
    assert own.high - own.low == pytest.approx(3.92 * plain.per_user["ndcg"].sem(), rel=0.1)
    assert estimates["better"].resampled["ndcg_at_10"].quantile(0.025) < own.high
    assert result.against_winner.high < 0
    assert all(each.low <= each.value <= each.high for each in result.metrics.values())


@given(st.lists(st.integers(0, 3), min_size=6, max_size=6), st.sets(st.integers(0, 5)), st.data())
def test_top_k_is_a_stable_sort_of_the_unseen_items(scores, seen, data):
    k = data.draw(st.integers(1, 8))
    expected = sorted(set(range(6)) - seen, key=lambda item: (-scores[item], item))[:k]
    assert list(ranked([scores], histories(sorted(seen)), k).items) == expected


def test_scores_that_are_not_finite_fail():
    with pytest.raises(UserError, match="not finite"):
        ranked([[1, np.nan]], histories([]), k=1)


@given(st.integers(0, 999), st.integers(1, 3000), st.integers(1, 60), st.sampled_from([2, 10**6]))
def test_the_top_k_is_that_of_a_full_sort_and_leaves_the_scores_alone(seed, width, k, levels):
    random = np.random.default_rng(seed)
    scores = random.integers(levels, size=(3, width)).astype(np.float32)
    seen = [random.integers(width, size=size) for size in (1, 5, 2 * width)]
    before = scores.copy()
    lists = top_k(lambda past: scores, histories(*seen), width, k)
    assert (scores == before).all()
    for row in range(3):
        order = np.argsort(-scores[row], kind="stable")
        assert list(lists.items[lists.rows == row]) == list(order[~np.isin(order, seen[row])][:k])
