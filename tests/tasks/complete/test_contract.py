"""What every completer must do."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn import metrics as reference

from bakeoff.components.nn.loop import seeded
from bakeoff.components.tasks.complete import COMPLETE, insights, metrics
from bakeoff.components.tasks.complete.models.repconv_rnn_ae import RepConvRNNAE
from bakeoff.components.tasks.complete.queries import Answers
from tests import synthetic
from tests.tasks.complete import incidents

every_model = pytest.mark.parametrize("kind", COMPLETE.models)
HOLES = incidents.holed(incidents.table(100, seed=5))


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return incidents.features(tmp_path_factory.mktemp("planted"))


@pytest.fixture(scope="module")
def fitted(planted):
    return cache(lambda kind: incidents.fit(kind, planted))


def accuracy(model, features):
    scores = metrics.score(model, features, "test")
    pairs = zip(scores.fields, scores.at_random, strict=True)
    return {field.name: tally.right.mean() for field, tally in pairs}


@pytest.mark.parametrize("kind", ["repconv_rnn_ae", "autoencoder", "gain", "knn"])
def test_it_learns_what_one_field_says_of_another_and_nothing_of_noise(kind, fitted, planted):
    right = accuracy(fitted(kind), planted)
    assert right["district"] > 0.8
    assert right["cost"] > 0.6
    assert right["dice"] < 0.36


@every_model
def test_only_those_that_read_the_order_know_the_shift(kind, fitted, planted):
    knows = accuracy(fitted(kind), planted)["shift"] > 0.8
    assert knows == (kind in ("repconv_rnn_ae", "nearest"))


@every_model
def test_its_confidence_is_calibrated(kind, fitted, planted):
    assert metrics.score(fitted(kind), planted, "test").overall()["calibration_error"] < 0.06


@every_model
def test_it_answers_the_same_after_a_reload_and_a_refit(kind, fitted, planted, tmp_path):
    first = Answers(fitted(kind)).complete(HOLES)
    for other in (
        synthetic.reloaded("complete", kind, fitted(kind), tmp_path),
        Answers(incidents.fit(kind, planted)),
    ):
        pd.testing.assert_frame_equal(other.complete(HOLES).cells, first.cells)


@every_model
@pytest.mark.parametrize("rows", [1, 5, 33])
def test_short_tables_empty_columns_and_new_values_work(kind, rows, fitted):
    table = HOLES[:rows].assign(district=np.nan, zone="never seen")
    filled = Answers(fitted(kind)).complete(table).table
    assert filled.notna().all(axis=None)
    assert filled["district"].str.fullmatch("D[0-3]").all()


@every_model
def test_a_column_that_was_empty_in_training_stays_empty(kind, tmp_path):
    features = incidents.features(tmp_path, incidents.table(200).assign(dice=np.nan, cost=np.nan))
    model = incidents.fit(kind, features, epochs=1)
    filled = Answers(model).complete(HOLES.assign(dice=np.nan)).table
    assert filled["dice"].isna().all()
    assert filled["cost"].equals(HOLES["cost"])
    assert filled["zone"].notna().all()
    assert insights.showcase(model, features, metrics.score(model, features, "test"))["fields"]


@pytest.mark.parametrize("kind", ["repconv_rnn_ae", "knn"])
def test_a_field_with_thousands_of_values_works(kind, tmp_path):
    table = incidents.table(6000).assign(dice=[f"v{row % 3000}" for row in range(6000)])
    features = incidents.features(tmp_path, table)
    assert features.training.book.fields[3].size == 3000
    filled = Answers(incidents.fit(kind, features, epochs=1, batch_size=8, window=128)).complete(
        HOLES
    )
    assert filled.table["dice"].notna().all()


def test_a_year_that_training_never_saw_is_copied_from_the_neighbours(tmp_path):
    days = pd.date_range("2001-01-01", periods=1500, freq="3D").astype(str)
    features = incidents.features(tmp_path, incidents.table().assign(day=days), time="day")
    assert "2013" not in features.training.book.fields[5].values
    assert accuracy(incidents.fit("repconv_rnn_ae", features), features)["day: year"] > 0.9


def test_the_split_is_by_time_whatever_the_files_order(tmp_path):
    table = incidents.table(100).assign(at=pd.date_range("2020-01-01", periods=100, freq="5h"))
    features = incidents.features(tmp_path, table.sample(frac=1, random_state=0), time="at")
    assert list(features.exam("test").rows["time"].dt.tz_localize(None)) == list(table["at"][85:])
    assert [field.kind for field in features.training.book.fields[5:]] == [
        "year",
        "month",
        "day",
        "band",
    ]


def test_gaps_that_come_together_are_scored_as_the_harder_thing_they_are(tmp_path):
    table = incidents.table()
    table.loc[::3, ["zone", "district", "cost"]] = np.nan
    features = incidents.features(tmp_path, table, fill=["district"])
    scores = metrics.score(incidents.fit("repconv_rnn_ae", features), features, "test").overall()
    assert scores["own_gaps_accuracy"] < 0.4 < 0.8 < scores["accuracy"]
    assert scores["own_gaps_calibration_error"] < 0.1


@pytest.mark.parametrize("preset", [None, "paper"])
def test_folding_keeps_the_outputs_and_every_weight_learns(preset, planted):
    with seeded(0):
        network = (
            RepConvRNNAE(RepConvRNNAE.Settings(preset=preset), planted.training).build().eval()
        )
    batch = network.sample(8, np.random.default_rng(0))
    before = network.loss(batch)
    before.backward()
    assert all(weights.grad.any() for weights in network.parameters())
    assert sum("narrow.weight" in name for name in network.state_dict()) == 5
    records = torch.randn(2, 32, network.settings.width)
    unfolded = network.sequence(records)
    network.finish()
    assert not any("narrow" in name for name in network.state_dict())
    torch.testing.assert_close(network.sequence(records), unfolded, atol=1e-4, rtol=1e-4)


def test_what_is_saved_is_folded(fitted):
    assert sum("wide.weight" in name for name in fitted("repconv_rnn_ae").weights) == 5
    assert not any("narrow" in name for name in fitted("repconv_rnn_ae").weights)


def test_the_metrics_agree_with_scikit_learn(fitted, planted):
    scores = metrics.score(fitted("knn"), planted, "test")
    macro = {"average": "macro", "zero_division": 0}
    pairs = [(tally.truth, tally.guesses) for tally in scores.at_random]
    expected = {
        "accuracy": np.mean([reference.accuracy_score(*pair) for pair in pairs]),
        "precision": np.mean([reference.precision_score(*pair, **macro) for pair in pairs]),
        "recall": np.mean([reference.recall_score(*pair, **macro) for pair in pairs]),
        "f1": np.mean([reference.f1_score(*pair, **macro) for pair in pairs]),
    }
    assert scores.overall()[list(expected)].to_dict() == pytest.approx(expected)
