"""The pipeline under the real `dvc repro`: what reruns, and what gets registered."""

import json
import os
import re
import shutil

import pytest

from bakeoff.components import imports
from tests import synthetic
from tests.shell import new_project, registry, repro, set_models, sh, versions

MODELS = {"ease": {"kind": "ease"}, "pop": {"kind": "popularity"}}
EVERYTHING = {"train@ease", "train@pop"} | {
    f"{stage}@shop" for stage in ["fetch", "ingest", "validate", "features", "evaluate", "refit"]
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = new_project(tmp_path_factory.mktemp("dvc") / "my shöp", MODELS)
    assert repro(folder) == EVERYTHING
    return folder


@pytest.fixture
def project(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_a_rerun_does_nothing_and_registers_nothing(project):
    assert re.findall("Running stage '(.*)'", sh(project, "dvc", "repro")) == ["check"]
    assert versions(project) == (1, 1)
    assert len(registry(project).search_runs(["1"])) == 2


def test_a_deleted_run_and_a_deleted_alias_are_put_back_and_the_lock_file_stays(project):
    lock, client = (project / "dvc.lock").read_text(), registry(project)
    client.delete_run(client.search_runs(["1"])[0].info.run_id)
    assert repro(project) == set()
    assert len(client.search_runs(["1"])) == 2

    client.delete_registered_model_alias("shop", "champion")
    assert repro(project) == set()
    assert versions(project) == (1, 1)
    assert (project / "dvc.lock").read_text() == lock


def test_a_setting_retrains_its_model_alone_and_going_back_uses_the_cache(project):
    set_models(project, MODELS | {"ease": {"kind": "ease", "ridge": 20}})
    assert repro(project) == {"train@ease", "evaluate@shop", "refit@shop"}
    assert versions(project) == (2, 1), "it is not clearly better"

    registry(project).set_registered_model_alias("shop", "champion", "2")
    repro(project)
    assert versions(project) == (2, 2), "a person's choice of champion stands"

    set_models(project, MODELS)
    assert repro(project) == set()
    assert versions(project) == (2, 1), "the first version wins its place back"
    assert "clearly better" in registry(project).get_model_version("shop", "1").tags["gate"]


def test_a_dropped_loser_leaves_the_leaderboard_and_nothing_is_refitted(project):
    set_models(project, {"ease": MODELS["ease"]})
    assert repro(project) == {"evaluate@shop"}
    assert [path.name for path in (project / "data/bakeoff/shop/models").iterdir()] == ["ease"]
    assert versions(project) == (1, 1)


def test_changed_data_reruns_everything_and_bad_data_stops_before_training(project):
    file = project / "data/events.csv"
    synthetic.events(seed=1).to_csv(file, index=False)
    assert repro(project) == EVERYTHING
    assert versions(project) == (2, 2)

    bad = file.read_text() + "999,i1,great,1700000000\n"
    file.write_text(bad)
    output = sh(project, "dvc", "repro", status=255)
    assert "data/events.csv, column 'rating'" in output
    assert "train@" not in output
    assert "Traceback" not in output
    assert versions(project) == (2, 2)
    assert file.read_text() == bad


def test_changed_code_reruns_what_used_it(project, tmp_path):
    package = shutil.copytree(imports.PACKAGE, tmp_path / "library/bakeoff")
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    for file in "tasks/recommend/models/popularity.py", "report/curves.py":
        with (package / "components" / file).open("a") as code:
            code.write("CHANGED = True\n")
    assert repro(project, env=environment) == {"train@pop", "evaluate@shop"}


def test_an_empty_store_is_filled_without_training(project):
    (project / "mlflow.db").unlink()
    assert repro(project) == set()
    assert versions(project) == (1, 1)


def test_lost_model_files_are_registered_again(project):
    shutil.rmtree(project / "mlruns")
    assert repro(project) == set()
    assert versions(project) == (2, 2)


def test_an_experiment_is_logged_and_leaves_the_champion_alone(project):
    for command in "config user.name t", "config user.email t@example.com", "add .", "commit -m t":
        sh(project, "git", *command.split())
    sh(project, "dvc", "exp", "run", "-S", "+models.ease.ridge=20")
    sh(project, "dvc", "exp", "run", "--temp", "-S", "models.ease.ridge=30")
    assert len(registry(project).search_runs(["1"])) == 4
    assert versions(project) == (1, 1)


def test_dvc_shows_the_metrics_and_plots(finished):
    metrics = json.loads(sh(finished, "dvc", "metrics", "show", "--json"))
    headline = metrics[""]["data"]["data/bakeoff/shop/metrics.json"]["data"]
    assert headline["winner"] == "ease"
    assert headline["test"]["ndcg_at_10"] > 0.2
    sh(finished, "dvc", "plots", "show")
    assert '"model": "pop"' in (finished / "dvc_plots/index.html").read_text()
