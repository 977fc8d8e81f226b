"""What every rater must do."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.blend import choose_shares
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.rate import RATE, metrics
from bakeoff.components.tasks.rate.queries import Answers
from bakeoff.components.tasks.saved import load_answers, save_model
from tests import synthetic

KINDS = {name: Kind.find(RATE, name, Path()) for name in RATE.models}
MIXED = ["kernel", "bias"]
SMALL = {"width": 16, "epochs": 5, "batch_size": 128, "learning_rate": 0.02, "device": "cpu"}
PAIRS = pd.DataFrame(
    {"user": ["007", "new", "003", "007", "new"], "item": [*["i3", "i3", "i1", "x", "x"]]}
)
every_model = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return synthetic.features(tmp_path_factory.mktemp("planted"), synthetic.ratings(), task="rate")


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    table = synthetic.ratings(planted=False)
    return synthetic.features(tmp_path_factory.mktemp("noise"), table, task="rate")


@pytest.fixture(scope="module")
def fitted(planted):
    return cache(lambda kind: fit(kind, planted))


def fit(kind, features, **settings):
    model_class = KINDS[kind].model_class
    if kind == "blend":
        members = [fit(member, features) for member in MIXED]
        shares, _ = choose_shares(model_class.tasting(members, features), len(members), size=2)
        return model_class.mixed(model_class.Settings(), members, shares)
    settings = SMALL | settings if kind in ("hybrid", "ncf") else {}
    model = model_class(model_class.Settings(**settings), features.training)
    model.fit(Trial())
    return model


def rmse(model, features):
    return metrics.score(model, features, "test").overall()["rmse"]


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "bias"])
def test_it_learns_a_planted_taste(kind, fitted, planted):
    assert rmse(fitted(kind), planted) < 0.8 * rmse(fitted("bias"), planted)


def test_the_baseline_learns_planted_offsets(tmp_path):
    table = synthetic.ratings()
    table["rating"] = 1 + table["user"].astype(int) % 3 + table["item"].str[1:].astype(int) % 2
    features = synthetic.features(tmp_path, table, task="rate")
    assert rmse(fit("bias", features), features) < 0.2 < table["rating"].std() / 4


@pytest.mark.parametrize("interaction", ["product", "concatenation", "both"])
def test_each_of_ncfs_interactions_learns(interaction, fitted, planted):
    trained = fit("ncf", planted, interaction=interaction, penalty=0.01, epochs=10)
    assert rmse(trained, planted) < 0.8 * rmse(fitted("bias"), planted)


@every_model
def test_it_scores_no_better_than_the_mean_on_noise(kind, noise):
    assert rmse(fit(kind, noise), noise) > 0.99 * noise.held_out("test")[1].ratings.std()


@every_model
def test_it_repeats_under_the_same_seed(kind, fitted, planted):
    assert Answers(fit(kind, planted)).rate(PAIRS).equals(Answers(fitted(kind)).rate(PAIRS))


@every_model
def test_it_answers_the_same_after_a_reload_and_a_pair_at_a_time(kind, fitted, tmp_path):
    members = [KINDS[member] for member in MIXED if kind == "blend"]
    save_model(fitted(kind), KINDS[kind], tmp_path, members)
    loaded, together = load_answers(tmp_path), Answers(fitted(kind)).rate(PAIRS)
    apart = pd.concat([loaded.rate(PAIRS[row : row + 1]) for row in range(len(PAIRS))])
    np.testing.assert_allclose(apart["rating"], together["rating"], atol=1e-4)
    assert together[["user", "item"]].equals(PAIRS)
    assert list(together["basis"]) == ["pair", "item", "pair", "user", "mean"]


@pytest.mark.parametrize("kind", ["hybrid", "ncf"])
def test_it_trains_in_mixed_precision(kind, fitted, planted):
    assert rmse(fit(kind, planted, precision="mixed"), planted) < rmse(fitted("bias"), planted)


def test_the_metrics_agree_with_scikit_learn(fitted, planted):
    past, future = planted.held_out("test")
    pair = future.ratings, fitted("kernel").predict(past, future)
    assert metrics.score(fitted("kernel"), planted, "test").overall().to_dict() == pytest.approx(
        {
            "rmse": reference.root_mean_squared_error(*pair),
            "mae": reference.mean_absolute_error(*pair),
            "mape": reference.mean_absolute_percentage_error(*pair),
        },
        abs=1e-5,
    )
