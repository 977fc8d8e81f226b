"""`bakeoff run` through a real Prefect flow, and the commands that follow it."""

import re
import shutil

import pandas as pd
import pytest

from tests import synthetic
from tests.shell import new_project, repro, set_models, sh, versions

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


def test_bad_data_gets_one_message_and_status_2(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    synthetic.events().drop(columns="time").to_csv(copy / "data/events.csv", index=False)
    output = sh(copy, "bakeoff", "run", status=2)
    assert "error: ingest@shop: data/events.csv: unknown column 'time'" in output
    assert "Traceback" not in output
    assert "train@" not in output


def test_recommend_writes_files_and_takes_a_history(folder, tmp_path):
    sh(folder, "bakeoff", "recommend", "--all", "-k", "3", "--out", str(tmp_path / "all.csv"))
    answer = pd.read_csv(tmp_path / "all.csv", dtype=str)
    assert len(answer) == 3 * 240
    assert answer.merge(synthetic.events(), on=["user", "item"]).empty

    output = sh(folder, "bakeoff", "recommend", "--history", "i1", "i5", "gone", "-k", "2")
    assert "left out: gone" in output
    assert output.count("A horror") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one of"),
        (["--user", "007", "--model", "kn"], "did you mean 'knn'"),
        (["--user", "007", "--dataset", "films"], "unknown dataset"),
        (["--all", "--out", "data/events.csv"], "holds the events"),
    ],
)
def test_a_mistaken_query_gets_a_message_and_status_2(folder, arguments, message):
    assert message in sh(folder, "bakeoff", "recommend", *arguments, status=2)


def test_status_and_report(folder):
    assert "version 1, knn" in sh(folder, "bakeoff", "status")
    sh(folder, "bakeoff", "report")
    assert "is version 1: knn" in (folder / "data/bakeoff/report.html").read_text()
