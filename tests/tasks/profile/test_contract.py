import numpy as np
import pandas as pd
import pytest

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.profile import PROFILE, insights, metrics
from bakeoff.components.tasks.profile.queries import Answers
from tests import synthetic

EVENTS = {"source": "events.csv", "user": "user", "item": "item"}
USERS = {"source": "users.csv", "user": "user", "categories": ["club"]}
SMALL = {"epochs": 8, "learning_rate": 0.02, "device": "cpu"}


def labelled(folder, planted=True):
    """User n is of type n % 4, which is also their club. The last 40 have no label; 20 no event."""
    synthetic.events(planted).to_csv(folder / "events.csv", index=False)
    numbers = np.arange(260)
    users = pd.DataFrame({"user": [f"{n:03}" for n in numbers], "club": numbers % 4 * planted})
    types = pd.Series(synthetic.GENRES * 65).where(numbers < 220)
    users.assign(type=types).to_csv(folder / "users.csv", index=False)
    return synthetic.features_of(
        folder, {"task": "profile", "events": EVENTS, "users": USERS, "label": "type"}
    )


def by_category(folder, events):
    events.to_csv(folder / "events.csv", index=False)
    synthetic.items().to_csv(folder / "items.csv", index=False)
    dataset = {"task": "profile", "events": EVENTS, "items": synthetic.ITEMS, "category": "genre"}
    return synthetic.features_of(folder, dataset)


def accuracy(model, features):
    return metrics.score(model, features, "test").overall()["accuracy"]


@pytest.mark.parametrize("preset", [None, "paper"])
def test_blanks_are_predicted_also_for_users_with_no_event(tmp_path, preset):
    model = synthetic.fitted("profile", "mlp", labelled(tmp_path), preset=preset, **SMALL)
    blanks = Answers(model).profile()[220:]
    assert list(blanks["given"].unique()) == [""]
    assert (blanks["type"] == synthetic.GENRES * 10).mean() > 0.9


def test_the_papers_network_is_two_layers_of_ten(tmp_path):
    model = synthetic.fitted("profile", "mlp", labelled(tmp_path), preset="paper", epochs=1)
    assert [len(each) for name, each in model.weights.items() if name.endswith("bias")] == [
        10,
        10,
        4,
    ]
    assert model.settings.l1 == 1e-5


@pytest.mark.parametrize("kind", PROFILE.models)
def test_noise_is_not_learned_and_a_reload_answers_the_same(tmp_path, kind):
    features = labelled(tmp_path, planted=False)
    model = synthetic.fitted("profile", kind, features, **SMALL if kind == "mlp" else {})
    assert accuracy(model, features) < 0.45
    loaded = synthetic.reloaded("profile", kind, model, tmp_path / "saved")
    pd.testing.assert_frame_equal(loaded.profile(), Answers(model).profile())
    assert list(loaded.profile(["007", "stranger"])["basis"]) == ["user", "nothing"]
    assert insights.breakdowns(model, features, metrics.score(model, features, "test"))


def test_with_no_label_the_type_is_the_favourite_category(tmp_path):
    features = by_category(tmp_path, synthetic.events())
    model = synthetic.fitted("profile", "mlp", features, **SMALL)
    assert accuracy(model, features) > 0.9
    assert Answers(model).profile(history=["i1", "i5", "i9"])["type"].item() == "horror"


def test_the_visits_that_make_the_label_are_not_shown(tmp_path):
    features = by_category(tmp_path, synthetic.events(planted=False, users=1500, length=2))
    assert accuracy(synthetic.fitted("profile", "mlp", features, **SMALL), features) < 0.35


def test_too_few_labels_are_explained(tmp_path):
    with pytest.raises(UserError, match="two or more types"):
        by_category(tmp_path, synthetic.events(users=3))
