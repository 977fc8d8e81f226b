"""Versions of a log go through the real stages and a real store, one after another."""

import shutil

import pandas as pd
import pytest

import bakeoff
from bakeoff.components.errors import UserError
from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.components.tasks.dataset import Gate
from bakeoff.components.tasks.results import Interval
from bakeoff.components.tracking import registry
from bakeoff.components.tracking.champion import files_of, versions_of
from bakeoff.components.tracking.gate import Evidence, NewRows, decide
from bakeoff.components.tracking.pruning import prune
from bakeoff.components.tracking.status import read_status
from bakeoff.components.tracking.store import Store
from tests import synthetic
from tests.tasks.classify import shapes
from tests.tasks.complete import incidents

LOG = synthetic.events(length=20)
STEP = LOG.groupby("user").cumcount()
EASE, POPULAR = {"ease": {"kind": "ease"}}, {"popular": {"kind": "popularity"}}


def status(folder):
    project = Project(folder)
    return read_status(Store(project), read_params(project).dataset())


def outcome(project):
    """The live version, and the last verdict with its reason."""
    synthetic.run_stages(project, "register")
    found = status(project.root)
    decision = found.challenger.decision
    return found.champion and int(found.champion.version), f"{decision.verdict}: {decision.reason}"


def run(folder, log, models=EASE, **dataset):
    return outcome(synthetic.write_project(folder, log, models, **dataset))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    assert run(folder, LOG[STEP < 14]) == (1, "promoted: there was no champion")
    return folder


@pytest.fixture
def folder(first, tmp_path):
    """A copy of a project with one champion. Each test thus also tries a project that has moved."""
    return shutil.copytree(first, tmp_path / "moved", ignore=shutil.ignore_patterns("*.lock"))


def test_good_new_data_is_promoted_and_a_rollback_stands(folder):
    live, verdict = run(folder, LOG)
    assert (live, verdict.partition(": ")[0]) == (2, "promoted")
    assert "on 240 new cases it is not clearly worse" in verdict
    assert "events: 4,800 rows, from 3,360" in status(folder).challenger.decision.drift

    registry.roll_back(Store(Project(folder)), "shop")
    assert status(folder).champion.why == "version 2 was rolled back"
    assert run(folder, LOG)[0] == 1
    changed = {"ease": {"kind": "ease", "ridge": 150}}
    assert run(folder, LOG, changed) == (1, "held: a model from this data was rolled back")
    with pytest.raises(UserError, match="no earlier champion"):
        registry.roll_back(Store(Project(folder)), "shop")


def test_a_period_with_shuffled_items_is_held(folder):
    noise = synthetic.events(planted=False, length=20, seed=3)
    live, verdict = run(folder, LOG.assign(item=LOG["item"].where(STEP < 14, noise["item"])))
    assert live == 1
    assert "has collapsed" in verdict


def test_a_cut_off_export_is_held(folder):
    assert run(folder, LOG[:2000]) == (
        1,
        "held: the data has collapsed: events: 2,000 rows, from 3,360",
    )


def test_on_the_same_data_only_a_clearly_better_model_takes_over(tmp_path):
    assert run(tmp_path, LOG, POPULAR)[0] == 1
    assert "it is clearly better" in run(tmp_path, LOG, POPULAR | EASE)[1]
    live, verdict = run(tmp_path, LOG, {"twin": {"kind": "ease", "ridge": 201}})
    assert live == 2
    assert verdict.startswith("held: on the same validation rows it is not clearly better")


def test_with_few_new_rows_only_a_refresh_is_promoted(folder):
    few = LOG[(STEP < 14) | (LOG["user"] == "007")]
    assert run(folder, few, {"knn": {"kind": "item_knn"}})[1].endswith(
        "(1), and it is another model"
    )
    assert run(folder, few, {"ease": {"kind": "ease", "ridge": 1}})[0] == 1
    assert run(folder, few)[0] == 4


def test_a_stale_export_and_rescaled_ratings_are_held(folder):
    assert "it ends earlier" in run(folder, LOG[STEP < 13])[1]
    assert "'rating': a mean of" in run(folder, LOG[STEP < 14].assign(rating=LOG["rating"] * 20))[1]


def test_rollbacks_go_ever_further_back_and_all_stand(folder):
    store = Store(Project(folder))
    assert [run(folder, LOG[steps > STEP])[0] for steps in (17, 20)] == [2, 3]
    for _ in range(2):
        registry.roll_back(store, "shop")
    for log in LOG[STEP < 17], LOG, LOG.assign(unused="the same rows, saved anew"):
        assert run(folder, log, POPULAR | {"other": {"kind": "ease", "ridge": 150}}) == (
            1,
            "held: a model from this data was rolled back",
        )


def test_a_deleted_alias_goes_back_to_the_last_champion(folder):
    store = Store(Project(folder))
    assert run(folder, LOG)[0] == 2
    assert run(folder, LOG[:2000])[0] == 2
    store.client.delete_registered_model_alias("shop", "champion")
    assert run(folder, LOG[:2000])[0] == 2
    store.client.delete_model_version("shop", "2")
    assert run(folder, LOG[:2000])[0] == 1


def test_other_gate_settings_reopen_only_what_was_held(folder):
    store = Store(Project(folder))
    assert run(folder, LOG, gate={"approval": True})[0] == 1
    assert run(folder, LOG)[0] == 2
    assert store.client.get_model_version("shop", "2").tags["gate 1"].startswith("awaiting")
    store.client.set_registered_model_alias("shop", "champion", "1")
    assert run(folder, LOG, gate={"fewest_new": 9})[0] == 1


def test_a_rollback_passes_over_a_version_whose_files_are_lost(folder):
    store = Store(Project(folder))
    assert [run(folder, LOG[steps > STEP])[0] for steps in (17, 20)] == [2, 3]
    shutil.rmtree(files_of(store, "shop", "2"))
    registry.roll_back(store, "shop")
    assert status(folder).champion.version == "1"


def test_approval_waits_for_a_person_and_cleaning_spares_what_matters(folder):
    store = Store(Project(folder))
    assert run(folder, LOG[STEP < 17])[0] == 2
    live, verdict = run(folder, LOG, gate={"approval": True})
    assert (live, status(folder).passed_over.version) == (2, "3")
    assert verdict.startswith("awaiting approval")
    registry.promote(store, "shop", "3", "a person promoted it")
    assert status(folder).passed_over is None

    assert prune(store, "shop", days=1) == (0, 0)
    assert prune(store, "shop", days=0) == (1, 1)
    assert versions_of(store, "shop") == ["2", "3"]
    assert len(list(folder.glob("mlruns/**/model/weights.safetensors"))) == 2
    registry.roll_back(store, "shop")
    assert len(bakeoff.load(project=folder).recommend("007")) == 10


def test_a_moved_project_reads_its_own_files(first, folder):
    bakeoff.load(project=folder)
    location = Store(Project(folder)).client.get_model_version_download_uri("shop", "1")
    assert str(folder) in location
    assert len(bakeoff.load(project=first).recommend("007")) == 10


def test_runs_that_a_crash_left_open_are_closed(folder):
    store = Store(Project(folder))
    left = store.client.create_run(store.experiment_id("shop"), tags={"code_version": "x"})
    theirs = store.client.create_run(store.experiment_id("shop"))
    run(folder, LOG[STEP < 14])
    assert [store.client.get_run(each.info.run_id).info.status for each in (left, theirs)] == [
        "KILLED",
        "RUNNING",
    ]


def test_new_ratings_are_compared(tmp_path):
    log, models = synthetic.ratings(), {"kernel": {"kind": "kernel"}}
    step = log.groupby("user").cumcount()
    run(tmp_path, log[step < 25], models, task="rate")
    assert "on 240 new cases it is not clearly worse" in run(tmp_path, log, models, task="rate")[1]


@pytest.mark.parametrize("spoiled", [False, True])
def test_new_records_are_compared(tmp_path, spoiled):
    dataset = {"task": "complete", "records": incidents.RECORDS}
    for table in (
        incidents.table(800),
        pd.concat([incidents.table(800), incidents.table(200, not spoiled, 1)]),
    ):
        table.to_csv(tmp_path / "records.csv", index=False)
        _, verdict = outcome(synthetic.project_of(tmp_path, dataset, {"knn": {"kind": "knn"}}))
    assert ("has collapsed" if spoiled else "promoted: on 200 new cases") in verdict


def test_new_pictures_are_compared(tmp_path):
    dataset = shapes.dataset(gate={"fewest_new": 5})
    models = {
        "cnn": {"kind": "cnn", "epochs": 2, "width": 12, "batch_size": 32, "learning_rate": 0.01}
    }
    shapes.write(tmp_path / "pictures", each=20)
    outcome(synthetic.project_of(tmp_path, dataset, models))
    shapes.write(tmp_path / "more", each=20, first=20)
    shutil.copytree(tmp_path / "more", tmp_path / "pictures", dirs_exist_ok=True)
    assert "new cases it is not clearly worse" in outcome(Project(tmp_path))[1]


def test_newly_labelled_users_are_compared(tmp_path):
    LOG.to_csv(tmp_path / "events.csv", index=False)
    users = pd.DataFrame({"user": LOG["user"].unique(), "type": synthetic.GENRES * 60})
    dataset = {
        "task": "profile",
        "events": synthetic.EVENTS,
        "users": {"source": "users.csv", "user": "user"},
    }
    dataset |= {"label": "type", "gate": {"fewest_new": 5}}
    for labelled in 160, 240:
        users.assign(type=users["type"][:labelled]).to_csv(tmp_path / "users.csv", index=False)
        _, verdict = outcome(
            synthetic.project_of(tmp_path, dataset, {"mlp": {"kind": "mlp", "epochs": 5}})
        )
    assert "new cases it is not clearly worse" in verdict


def around(value, margin=0.01):
    return Interval(value=value, low=value - margin, high=value + margin)


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        (Evidence(around(-0.05)), "held"),
        (Evidence(around(-0.005)), "promoted"),
        (
            Evidence(
                around(0.1), True, new_rows=NewRows(99, around(-0.05), around(0.2), 0.1, 0.2, 0.1)
            ),
            "held",
        ),
        # A period that is harder for every model is no collapse.
        (
            Evidence(
                around(0.1), True, new_rows=NewRows(99, around(0), around(0.1), 0.03, 0.2, 0.1)
            ),
            "promoted",
        ),
    ],
)
def test_the_rules_on_paper(evidence, verdict):
    assert decide(evidence, Gate())[0] == verdict
