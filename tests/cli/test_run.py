"""`bakeoff run` through a real Prefect flow, and the commands that follow it."""

import os
import re
import shutil
import signal
import subprocess
import time

import pandas as pd
import psutil
import pytest
from ruamel.yaml import YAML

from bakeoff.components.tasks.recommend.models.item_knn import ItemKNN
from tests import synthetic
from tests.shell import new_project, registry, repro, set_models, sh, versions

MODELS = {"knn": {"kind": "item_knn"}, "pop": {"kind": "popularity"}}


def ran(output):
    return set(re.findall(r"^(\S+) +\d+ s$", output, re.M)) - {"check", "register@shop"}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = new_project(tmp_path_factory.mktemp("flow") / "my shöp", MODELS)
    return folder, sh(folder / "data", "bakeoff", "run")


@pytest.fixture
def folder(first_run):
    return first_run[0]


def test_it_ends_with_a_leaderboard_a_champion_and_what_to_type(first_run):
    folder, output = first_run
    assert len(ran(output)) == 8
    assert re.search(r"(?s)\nknn +0\.\d+ \[.*\npop +0\.\d+ \[", output)
    assert "models:/shop@champion is version 1, knn" in output
    assert "Traceback" not in output
    suggested = re.search(r"Next:\n +(.*)", output)[1]
    assert sh(folder, *suggested.split()).count(" called ") == 10


def test_it_shares_every_result_with_dvc_repro(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert repro(copy) == set()
    set_models(copy, MODELS | {"ease": {"kind": "ease"}})
    assert "train@ease" in repro(copy)
    before = versions(copy)
    assert ran(sh(copy, "bakeoff", "run")) == set()
    assert versions(copy) == before


@pytest.mark.slow
def test_ctrl_c_ends_the_run_and_all_that_it_started(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    set_models(copy, {"endless": {"kind": "birnn", "epochs": 10**6, "patience": 10**6}})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True}
    run = psutil.Popen(["bakeoff", "run"], cwd=copy, text=True, **options)
    while run.poll() is None and not (copy / "data/bakeoff/shop/models/endless").exists():
        time.sleep(0.2)
    children = run.children(recursive=True)
    os.killpg(run.pid, signal.SIGINT)
    output, _ = run.communicate(timeout=120)
    assert (run.returncode, output.splitlines()[-1]) == (
        130,
        "Interrupted. Finished stages are kept.",
    )
    assert "Traceback" not in output
    assert not [each for each in children if each.is_running() and each.status() != "zombie"]
    assert "have changed since" in sh(copy, "bakeoff", "status")


def test_bad_data_gets_one_message_and_status_2(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    synthetic.events().drop(columns="time").to_csv(copy / "data/events.csv", index=False)
    output = sh(copy, "bakeoff", "run", status=2)
    assert "error: ingest@shop: data/events.csv: unknown column 'time'" in output
    assert "Traceback" not in output
    assert not re.search("(train|evaluate|refit|register)@", output)
    assert len(registry(copy).search_runs(["1"])) == len(MODELS)


def test_recommend_writes_files_and_takes_a_history(folder, tmp_path):
    sh(folder, "bakeoff", "recommend", "--all", "-k", "3", "--out", str(tmp_path / "all.csv"))
    answer = pd.read_csv(tmp_path / "all.csv", dtype=str)
    assert len(answer) == 3 * 240
    assert answer.merge(synthetic.events(), on=["user", "item"]).empty

    output = sh(folder, "bakeoff", "recommend", "--history", "i1", "i5", "gone", "-k", "2")
    assert "left out: gone" in output
    assert output.count("A horror") == 2


def test_batch_output_takes_its_lists_from_files(folder, tmp_path):
    files = {
        "users": "User ID\n007\n003\n",
        "allow": "item\ni101\ni105\ni102\ni106\n",
        "deny": "item\ni106\n",
        "exclude": "user,item\n007,i102\n",
    }
    options = ["--cap", "genre=1", "--column", "genre", "--explain", "--out", tmp_path / "out.xlsx"]
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
        options += [f"--{name}", tmp_path / f"{name}.csv"]
    sh(folder, "bakeoff", "recommend", *options)
    answer = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=str)
    assert answer.groupby("user")["genre"].agg(sorted).to_dict() == {
        "003": ["horror", "western"],
        "007": ["horror"],
    }
    assert "because" in answer
    (tmp_path / "exclude.csv").write_text("user,item\n")
    assert "Wrote 4 rows" in sh(folder, "bakeoff", "recommend", *options)
    assert sh(folder, "bakeoff", "similar", "i1", "-k", "3").count("A horror") == 3


def test_tune_logs_nested_runs_and_offers_settings_that_params_yaml_takes(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    set_models(copy, {"knn": {"kind": "item_knn", "neighbours": 1}})
    offered = YAML().load(sh(copy, "bakeoff", "tune", "knn", "--trials", "3").splitlines()[-1])
    assert ItemKNN.Settings(**dict(list(offered["knn"].items())[2:])).neighbours > 1

    client = registry(copy)
    runs = client.search_runs([client.get_experiment_by_name("shop tuning").experiment_id])
    (parent,) = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    scores = [run.data.metrics["validation_ndcg_at_10"] for run in runs if run is not parent]
    assert len(scores) == 4
    assert parent.data.metrics == {"validation_ndcg_at_10": max(scores)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one of"),
        (["--user", "007", "--model", "kn"], "did you mean 'knn'"),
        (["--user", "007", "--dataset", "films"], "unknown dataset"),
        (["--all", "--out", "data/events.csv"], "one of the inputs"),
        (["--users", "data/items.csv"], "needs a header row with 'user'"),
    ],
)
def test_a_mistaken_query_gets_a_message_and_status_2(folder, arguments, message):
    assert message in sh(folder, "bakeoff", "recommend", *arguments, status=2)


def test_status_and_report(folder):
    assert "version 1, knn" in sh(folder, "bakeoff", "status")
    sh(folder, "bakeoff", "report")
    assert "is version 1: knn" in (folder / "data/bakeoff/report.html").read_text()
