"""What every recommender must do. A new entry in the task's table is tested here at once."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.blend import choose_shares
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.neural import NeuralModel
from bakeoff.components.tasks.recommend import RECOMMEND, metrics
from bakeoff.components.tasks.recommend.queries import Answers
from bakeoff.components.tasks.saved import load_answers, save_model
from tests import synthetic

KINDS = {name: Kind.find(RECOMMEND, name, Path()) for name in RECOMMEND.models}
IMPERSONAL = ["popularity", "recent"]
MIXED = ["ease", "ncf"]
NEURAL = [name for name, kind in KINDS.items() if issubclass(kind.model_class, NeuralModel)]
SMALL = {"width": 16, "epochs": 4, "batch_size": 128, "learning_rate": 0.01, "device": "cpu"}
SMALL_NCF = {"dropout": 0.1, "averaging": 0.9, "epochs": 6}
CHANCE = 10 / (synthetic.N_ITEMS - 11)  # the recall of 10 random picks among the unseen items
every_model = pytest.mark.parametrize("kind", KINDS)
personal_models = pytest.mark.parametrize(
    "kind", [kind for kind in KINDS if kind not in IMPERSONAL]
)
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
def shop(tmp_path_factory):
    """Each purchase follows a view of the same item. Some users arrive only after training."""
    bought = synthetic.events(planted=False, length=7).assign(kind="buy")
    bought["time"] = 2 * (bought["time"] - 850_000_000) + bought["user"].astype(int) // 8
    table = pd.concat([bought, bought.assign(kind="view", time=bought["time"] - 1)])
    events = synthetic.EVENTS | {"type": "kind", "predict": ["buy"], "rating": None}
    folder = tmp_path_factory.mktemp("shop")
    return synthetic.features(folder, table, events=events, split={"by": "date"})


@pytest.fixture(scope="module")
def fitted(planted):
    return cache(lambda kind: fit(kind, planted))


def fit(kind, features, seed=0, **settings):
    model_class = KINDS[kind].model_class
    if kind == "blend":
        members = [fit(member, features, seed) for member in MIXED]
        shares, _ = choose_shares(model_class.tasting(members, features), len(members), size=2)
        return model_class.mixed(model_class.Settings(), members, shares)
    settings = SMALL | (SMALL_NCF if kind == "ncf" else {}) | settings if kind in NEURAL else {}
    model = model_class(model_class.Settings(**settings), features.training)
    model.fit(Trial(seed))
    return model


def recall(model, features):
    return metrics.score(model, features, "test").per_user["recall"]


@personal_models
def test_it_learns_a_planted_pattern(kind, fitted, planted):
    # Ten random picks from the right genre would find about half of the held-out items.
    assert recall(fitted(kind), planted).mean() > 0.42


@pytest.mark.parametrize("kind", IMPERSONAL)
def test_it_learns_planted_popularity(kind, tmp_path):
    features = synthetic.features(tmp_path, synthetic.events(length=7, flatness=1))
    assert recall(fit(kind, features), features).mean() > 2 * CHANCE


@every_model
def test_it_scores_no_better_than_chance_on_noise(kind, noise):
    found = recall(fit(kind, noise), noise)
    assert found.mean() < CHANCE + 3 * found.sem()


@every_model
def test_it_repeats_under_the_same_seed(kind, fitted, planted):
    np.testing.assert_equal(fit(kind, planted).weights, fitted(kind).weights)


@every_model
def test_it_answers_the_same_after_a_reload(kind, fitted, tmp_path):
    members = [KINDS[member] for member in MIXED if kind == "blend"]
    save_model(fitted(kind), KINDS[kind], tmp_path, members)
    assert load_answers(tmp_path).recommend().equals(Answers(fitted(kind)).recommend())


@every_model
def test_it_answers_the_same_in_any_batch_size(kind, fitted, planted):
    whole, _ = planted.held_out("test")
    past = whole.take(np.arange(40), stop=np.arange(40) % 11 + 1)
    together = fitted(kind).score(past)
    for size in 1, 7:
        apart = np.concatenate([fitted(kind).score(batch) for batch in past.batches(size)])
        np.testing.assert_allclose(apart, together, rtol=1e-4, atol=1e-5)


@personal_models
def test_it_serves_a_new_user_from_their_history(kind, fitted):
    answer = Answers(fitted(kind)).recommend(history=["i1", "i5", "i9", "i13"], k=5)
    assert set(answer["item"].map(synthetic.genre_of)) == {"horror"}


@every_model
def test_similar_items_are_of_the_same_genre(kind, fitted):
    answer = Answers(fitted(kind)).similar("i1", k=5)
    assert "i1" not in set(answer["item"])
    assert set(answer["item"].map(synthetic.genre_of)) == {"horror"}


@every_model
def test_it_takes_a_shop_log_split_by_date(kind, shop):
    answer = Answers(fit(kind, shop, epochs=1)).recommend(k=3)
    assert len(answer) == 3 * len(shop.training.histories)


@pytest.mark.parametrize("kind", ["hybrid", "birnn"])
def test_it_learns_that_what_was_just_viewed_gets_bought(kind, shop):
    answer = Answers(fit(kind, shop)).recommend(k=1).set_index("user")["item"]
    past = shop.training.histories
    viewed = past.keep((past.ages == 0) & ~past.seen)
    users, items = shop.training.user_ids[viewed.rows], shop.training.catalogue.ids[viewed.items]
    assert (answer[users] == items).mean() > 0.9


def test_the_hybrid_places_items_that_have_content_but_no_events(tmp_path):
    table = synthetic.events()
    new = [f"i{number}" for number in range(40, 60)]
    features = synthetic.features(tmp_path, table[~table["item"].isin(new)])
    answer = Answers(fit("hybrid", features)).recommend(k=1, allow=new)
    favourites = [synthetic.GENRES[int(user) % 4] for user in answer["user"]]
    assert (answer["item"].map(synthetic.genre_of) == favourites).mean() > 0.9


@pytest.mark.parametrize(
    ("change", "gone"),
    [({"cnn": False}, "tower.cnn"), ({"rnn": False}, ".rnn."), ({"autoencoder": False}, "autoenc")],
)
def test_an_ablation_removes_its_part_and_still_learns(change, gone, fitted, planted):
    ablated = fit("hybrid", planted, **change)
    assert any(gone in name for name in fitted("hybrid").weights)
    assert not any(gone in name for name in ablated.weights)
    assert recall(ablated, planted).mean() > 0.42


def test_shuffled_posters_keep_who_has_one_and_lose_what_it_shows(planted):
    catalogue = planted.training.catalogue
    own, shuffled = catalogue.picture_rows, catalogue.with_shuffled_pictures().picture_rows
    assert sorted(own) == sorted(shuffled)
    assert (catalogue.pixels[own] == catalogue.pixels[shuffled]).all(axis=(1, 2, 3)).mean() < 0.4


def test_the_papers_preset_trains_an_lstm_and_yields_to_a_setting_beside_it(planted):
    trained = fit("hybrid", planted, preset="paper", cell="lstm")
    settings = trained.settings
    assert (settings.dropout, settings.l2, settings.xavier, settings.epochs) == (0.5, True, True, 4)
    assert recall(trained, planted).mean() > 2 * CHANCE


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
