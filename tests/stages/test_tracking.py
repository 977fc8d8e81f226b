"""What reaches MLflow and the report, with several seeds and the manual's own model."""

import json
import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

import bakeoff
from bakeoff.components.errors import UserError
from bakeoff.components.report.page import render_report
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tasks.saved import load_answers
from bakeoff.components.tracking.status import Status
from tests import synthetic
from tests.shell import registry, sh

MANUAL = Path(__file__).parents[2] / "docs/own-models.md"
MINE = {"kind": "my_models.py:MyNet", "hidden": 24, "epochs": 3, "seeds": [0, 1, 2]}
MODELS = {
    "mine": MINE,
    "pop": {"kind": "popularity"},
    "huge": {"kind": "ease", "max_memory_gb": 1e-9},
}
MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracked")
    (folder / "my_models.py").write_text(
        re.search(r"(?s)```python\n(.*?)```", MANUAL.read_text())[1]
    )
    for file in "uv.lock", "pyproject.toml":
        (folder / file).touch()
    items = synthetic.items().assign(title=lambda table: table["title"] + MARKUP)
    project = synthetic.write_project(folder, models=MODELS, item_table=items)
    synthetic.run_stages(project, "refit")
    sh(folder, "bakeoff", "stage", "register", "shop")
    return folder


@pytest.fixture(scope="module")
def runs(folder):
    return {run.info.run_name: run for run in registry(folder).search_runs(["1"])}


def test_each_model_is_a_run_under_the_same_metric_names(folder, runs):
    mine, pop = runs["mine"].data, runs["pop"].data
    assert {"test_ndcg_at_10", "fit_seconds", "peak_memory_mb"} <= set(pop.metrics)
    assert set(pop.metrics) <= set(mine.metrics)
    assert mine.params["hidden"] == "24"
    curve = registry(folder).get_metric_history(runs["mine"].info.run_id, "epoch_loss")
    assert [point.step for point in curve] == [1, 2, 3]
    assert {run.info.status for run in runs.values()} == {"FINISHED"}


def test_seeds_are_nested_runs_and_one_row_with_their_spread(folder, runs):
    seeds = [runs[f"mine seed {seed}"].data for seed in range(3)]
    assert {seed.tags["mlflow.parentRunId"] for seed in seeds} == {runs["mine"].info.run_id}
    scores = pd.Series([seed.metrics["test_ndcg_at_10"] for seed in seeds])
    board = pd.read_csv(folder / "data/bakeoff/shop/leaderboard.csv", index_col="model")
    assert list(board.index) == ["mine", "pop"]
    assert board.loc["mine", "test"] == pytest.approx(scores.mean(), abs=1e-6)
    assert 0 < board.loc["mine", "test_seed_spread"] == pytest.approx(scores.std(), abs=1e-6)


def test_the_champions_tags_lead_back_to_its_run(folder, runs):
    champion, twin = registry(folder).get_model_version_by_alias("shop", "champion"), runs["mine"]
    assert champion.run_id == twin.info.run_id
    for tag in "data_version", "code_version":
        assert champion.tags[tag] == twin.data.tags[tag]
    score = twin.data.metrics["validation_ndcg_at_10"]
    assert champion.tags["validation_ndcg_at_10"].startswith(f"{score:.4f} [")


def test_the_champion_has_learned_from_all_the_data(folder):
    assert len(bakeoff.load(project=folder).corpus.histories.items) == len(synthetic.events())


def test_nothing_stored_is_a_pickle_or_the_projects_own_lock_file(folder):
    files = [file for file in (folder / "mlruns").rglob("*") if file.is_file()]
    assert "weights.safetensors" in {file.name for file in files}
    assert not [
        file for file in files if file.suffix in (".pkl", ".pickle", ".pt", ".pth", ".lock")
    ]


def test_mlflow_alone_loads_it_where_neither_bakeoff_nor_the_users_file_is(folder, tmp_path):
    # -S skips the .pth file through which bakeoff is installed.
    script = f"""
import importlib.util, sys
sys.path.append({sysconfig.get_path("purelib")!r})
assert not importlib.util.find_spec("bakeoff")
import mlflow, pandas
mlflow.set_tracking_uri("sqlite:///{folder / "mlflow.db"}")
model = mlflow.pyfunc.load_model("models:/shop@champion")
assert model.metadata.signature.inputs.input_names() == ["user", "history", "exclude", "item"]
options = {{"k": 3, "where": ["genre=horror"]}}
answers = [
    model.predict(pandas.DataFrame({{"user": ["007"]}}), params=options),
    model.predict(pandas.DataFrame({{"history": [["i1", "i5"]]}})),
]
try:
    assert set(model.predict({{"user": ["003", "007"]}})["user"]) == {{"003", "007"}}
except Exception as error:
    assert "cannot be a list" in str(error), repr(error)
pandas.concat(answers).to_parquet("answers.parquet", index=False)
"""
    sh(tmp_path, sys.executable, "-S", "-c", script)
    ours = bakeoff.load("shop", project=folder)
    expected = pd.concat(
        [ours.recommend("007", k=3, where="genre=horror"), ours.recommend(history=["i1", "i5"])]
    )
    assert pd.read_parquet(tmp_path / "answers.parquet").equals(expected.reset_index(drop=True))


def test_another_entry_is_refitted_once_and_then_cached(folder):
    first = bakeoff.load(model="popularity", project=folder).recommend("007")
    (weights,) = folder.glob(".bakeoff/refits/pop-*/weights.safetensors")
    written = weights.stat().st_mtime_ns
    assert bakeoff.load(model="pop", project=folder).recommend("007").equals(first)
    assert weights.stat().st_mtime_ns == written


def test_a_model_from_a_later_release_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder / "data/bakeoff/shop/refit", tmp_path / "model")
    (copy / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="newer bakeoff"):
        load_answers(copy)


def test_the_report_has_every_section_needs_no_network_and_keeps_text_as_text(folder):
    evaluation = Evaluation.read(folder / "data/bakeoff/shop/evaluation.json")
    page = render_report([Status(evaluation, None, None)])
    assert {"Leaderboard", "Learning curves", "Data", "Sample users"} <= set(
        re.findall("<h2>(.*?)</h2>", page)
    )
    assert "huge was not trained" in page
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|https?://", page)
