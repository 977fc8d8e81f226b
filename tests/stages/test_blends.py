"""A blend as champion, and an ablation in the report, through the stages."""

import pandas as pd
import pytest

import bakeoff
from bakeoff.components.report.page import render_report, verdict
from bakeoff.components.tasks.results import Evaluation, Interval, Variant
from bakeoff.components.tracking.status import Status
from tests import synthetic
from tests.shell import registry, sh


def finish(folder, table, models, **dataset):
    outputs = synthetic.run_stages(
        synthetic.write_project(folder, table, models, **dataset), "refit"
    )
    sh(folder, "bakeoff", "stage", "register", "shop")
    return Evaluation.read(outputs.evaluation)


def test_a_blend_of_two_halves_wins_and_serves(tmp_path):
    # A rating is the user's taste for the genre plus their mood, and each model sees only one.
    table = synthetic.ratings()
    table["rating"] += 2 * (table["time"] > table["time"].median()) * (table["user"] < "120")
    models = {
        "taste": {"kind": "kernel", "mood": 0, "tags": 2},
        "mood": {"kind": "kernel", "mood": 2, "tags": 0, "audience": 0},
        "bias": {"kind": "bias"},
        "mix": {"kind": "blend", "of": ["taste", "mood"]},
    }
    evaluation = finish(tmp_path, table, models, task="rate")
    assert [standing.name for standing in evaluation.standings][::3] == ["mix", "bias"]
    assert "taste" in registry(tmp_path).get_model_version_by_alias("shop", "champion").tags["mix"]

    (tmp_path / "pairs.csv").write_text("user,item\n007,i3\n200,i1\n")
    sh(tmp_path, "bakeoff", "rate", "pairs.csv", "--out", "rated.csv")
    recipe, pairs = (
        evaluation.winner.training.recipe,
        pd.read_csv(tmp_path / "pairs.csv", dtype=str),
    )
    expected = sum(
        share * bakeoff.load(model=member.name, project=tmp_path).rate(pairs)["rating"]
        for share, member in zip(recipe.shares, recipe.members, strict=True)
    )
    assert list(pd.read_csv(tmp_path / "rated.csv")["rating"]) == pytest.approx(list(expected))
    assert "Predicted" in render_report([Status(evaluation, None, None)])


def test_the_report_compares_variants_and_has_the_papers_table(tmp_path):
    models = {
        "knn": {"kind": "item_knn"},
        "blind": {"kind": "item_knn", "neighbours": 1},
        "mix": {"kind": "blend", "seeds": [0, 1]},
    }
    evaluation = finish(tmp_path, None, models)
    (variant,) = evaluation.variants
    assert (variant.name, variant.base, variant.changes) == ("blind", "knn", {"neighbours": 1})
    page = render_report([Status(evaluation, None, None)])
    for words in "Clearly worse.", "Liked or not", "By history length", "By item popularity":
        assert words in page
    assert len(bakeoff.load(model="blend", project=tmp_path).recommend("007")) == 10


@pytest.mark.parametrize(
    ("low", "high", "sign", "words"),
    [
        (-2, -1, 1, "The cnn helps."),
        (-2, -1, -1, "The cnn hurts."),
        (-2, 1, 1, "No sign that the cnn helps on this data."),
    ],
)
def test_an_ablation_is_put_in_words(low, high, sign, words):
    gap = Interval(value=(low + high) / 2, low=low, high=high)
    variant = Variant(name="a", base="b", changes={"cnn": False}, validation=gap, test=gap)
    assert verdict(variant, sign) == words
