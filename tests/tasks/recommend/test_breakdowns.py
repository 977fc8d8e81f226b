import numpy as np
import pytest
from sklearn import metrics

from bakeoff.components.tasks.recommend.breakdowns import best_threshold, by_count, confusion


def test_groups_cover_every_unit_and_zero_stands_alone():
    counts = np.array([0, 1, 1, 2, 3, 5, 8, 40])
    assert by_count("", "", counts, counts * 10.0, "users").figures == {
        "0 (1 users)": 0,
        "1 (2 users)": 10,
        "2 to 3 (2 users)": 25,
        "5 to 40 (3 users)": pytest.approx(530 / 3),
    }


def test_the_threshold_and_the_table_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    truth = random.random(300) < 0.7
    scores = (random.normal(size=300) + truth).round(1)
    said = scores >= best_threshold(scores, truth)
    best = max(metrics.balanced_accuracy_score(truth, scores >= cut) for cut in set(scores))
    assert metrics.balanced_accuracy_score(truth, said) == pytest.approx(best)

    scorers = (
        metrics.precision_score,
        metrics.recall_score,
        metrics.f1_score,
        metrics.accuracy_score,
    )
    cells = metrics.confusion_matrix(truth, said, labels=[True, False]).ravel()
    expected = [*(scorer(truth, said) for scorer in scorers), *cells]
    assert list(confusion(said, truth).values()) == pytest.approx(expected)
