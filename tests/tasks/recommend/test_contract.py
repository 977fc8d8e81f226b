"""What every recommender must do. A new entry in the task's table is tested here at once."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.neural import NeuralModel
from bakeoff.components.tasks.recommend import RECOMMEND, metrics
from bakeoff.components.tasks.recommend.queries import Answers
from bakeoff.components.tasks.saved import load_answers, save_model
from tests import synthetic

KINDS = {name: Kind.find(RECOMMEND, name, Path()) for name in RECOMMEND.models}
NEURAL = [name for name, kind in KINDS.items() if issubclass(kind.model_class, NeuralModel)]
SMALL = {"width": 16, "epochs": 4, "batch_size": 128, "learning_rate": 0.01, "device": "cpu"}
CHANCE = 10 / (synthetic.N_ITEMS - 11)  # the recall of 10 random picks among the unseen items
every_model = pytest.mark.parametrize("kind", KINDS)
every_network = pytest.mark.parametrize("kind", NEURAL)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    synthetic.write_posters(folder / "posters")
    return synthetic.features(folder, images=synthetic.IMAGES)


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    return synthetic.features(tmp_path_factory.mktemp("noise"), synthetic.events(planted=False))


@pytest.fixture(scope="module")
def fitted(planted):
    return cache(lambda kind: fit(kind, planted))


def fit(kind, features, seed=0, **settings):
    model_class = KINDS[kind].model_class
    settings = SMALL | settings if kind in NEURAL else {}
    model = model_class(model_class.Settings(**settings), features.training)
    model.fit(Trial(seed))
    return model


def recall(model, features):
    return metrics.score(model, features, "test").per_user["recall"]


@every_model
def test_it_learns_a_planted_pattern(kind, fitted, planted):
    # Ten random picks from the right genre would find about half of the held-out items.
    assert recall(fitted(kind), planted).mean() > (1.3 * CHANCE if kind == "popularity" else 0.42)


@every_model
def test_it_scores_no_better_than_chance_on_noise(kind, noise):
    found = recall(fit(kind, noise), noise)
    assert found.mean() < CHANCE + 3 * found.sem()


@every_model
def test_it_repeats_under_the_same_seed(kind, fitted, planted):
    np.testing.assert_equal(fit(kind, planted).weights, fitted(kind).weights)


@every_model
def test_it_answers_the_same_after_a_reload(kind, fitted, tmp_path):
    save_model(fitted(kind), KINDS[kind], tmp_path)
    assert load_answers(tmp_path).recommend().equals(Answers(fitted(kind)).recommend())


@every_model
def test_it_answers_the_same_in_any_batch_size(kind, fitted, planted):
    whole, _ = planted.held_out("test")
    past = whole.take(np.arange(40), stop=np.arange(40) % 11 + 1)
    together = fitted(kind).score(past)
    for size in 1, 7:
        apart = np.concatenate([fitted(kind).score(batch) for batch in past.batches(size)])
        np.testing.assert_allclose(apart, together, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "popularity"])
def test_it_serves_a_new_user_from_their_history(kind, fitted):
    answer = Answers(fitted(kind)).recommend(history=["i1", "i5", "i9", "i13"], k=5)
    assert set(answer["item"].map(synthetic.genre_of)) == {"horror"}


@every_network
def test_another_seed_gives_another_network(kind, fitted, planted):
    past, _ = planted.held_out("test")
    assert not np.allclose(fit(kind, planted, seed=1).score(past), fitted(kind).score(past))


@every_network
def test_every_parameter_gets_a_gradient(kind, fitted):
    network = fitted(kind).build()
    network.loss(network.sample(64, np.random.default_rng(0))).backward()
    idle = [name for name, p in network.named_parameters() if p.grad is None or not p.grad.any()]
    assert not idle


@every_network
def test_it_trains_in_mixed_precision(kind, planted):
    trained = fit(kind, planted, precision="mixed", epochs=2, batch_size=32)
    assert recall(trained, planted).mean() > 2 * CHANCE


@pytest.mark.parametrize("content", ["posters", "text"])
def test_the_cnn_learns_from_posters_alone_and_from_text_alone(content, tmp_path):
    synthetic.write_posters(tmp_path / "posters")
    only = {
        "posters": {"items": None, "images": synthetic.IMAGES},
        "text": {"items": synthetic.ITEMS | {"tags": {}}},
    }
    features = synthetic.features(tmp_path, **only[content])
    assert recall(fit("cnn", features), features).mean() > 0.42
