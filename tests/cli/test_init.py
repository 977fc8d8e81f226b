from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from tests import synthetic
from tests.shell import sh

CHECKOUT = Path(__file__).parents[2]


def test_an_example_gets_the_checkouts_own_pipeline_and_settings(tmp_path):
    sh(tmp_path, "bakeoff", "init", "demo", "--example", "movies")
    ours, theirs = read_params(Project(CHECKOUT)), read_params(Project(tmp_path / "demo"))
    assert theirs.dataset().settings == ours.dataset("movies").settings
    assert (tmp_path / "demo/dvc.yaml").read_text() == (CHECKOUT / "dvc.yaml").read_text()
    assert sh(tmp_path / "demo", "dvc", "config", "core.analytics").strip() == "False"


def test_init_never_overwrites(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    assert "already exists" in sh(tmp_path, "bakeoff", "init", ".", "--example", "movies", status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.fixture
def init(tmp_path):
    def run(headers, *options, status=0):
        synthetic.events().set_axis(headers, axis=1).to_csv(tmp_path / "log.csv", index=False)
        command = ["bakeoff", "init", "shop", "--task", "recommend", "--data", "log.csv", *options]
        return sh(tmp_path, *command, status=status)

    return run


def test_roles_are_found_from_headers_and_cells(tmp_path, init):
    items = synthetic.items().rename(columns={"item": "product_id"})
    plots = pd.Series(range(120)).map("a tale of some length that is told in many words {}".format)
    items.assign(plot=plots, price=range(120), supplierId=range(120)).to_csv(
        tmp_path / "items.csv", index=False
    )
    init(["Customer ID", "product_id", "Stars", "Date"], "--items", "items.csv")
    dataset = YAML().load(tmp_path / "shop/params.yaml")["datasets"]["shop"]
    assert list(dataset["events"].values())[1:] == ["Customer ID", "product_id", "Stars", "Date"]
    assert dict(dataset["items"]) == {
        "source": str(tmp_path / "items.csv"),
        "item": "product_id",
        "title": "title",
        "text": ["plot"],
        "tags": {"genre": "|"},
        "numbers": ["price"],
    }


def test_an_unclear_role_names_the_candidates_and_the_flag(tmp_path, init):
    headers = ["user", "item", "date", "time"]
    assert "date, time. Say which with --column time=NAME" in init(headers, status=2)
    assert not (tmp_path / "shop").exists()
    init(headers, "--column", "time=time")
    kinds = {entry.kind.name for entry in read_params(Project(tmp_path / "shop")).entries.values()}
    assert "hybrid" in kinds
    assert not kinds & {"cnn", "content"}, "they have nothing to read"


def test_times_and_types_are_found_from_their_cells_and_the_rest_is_named(tmp_path):
    log = synthetic.events().drop(columns=["time", "rating"])
    log.assign(placed="2024-03-05 10:00", what=["viewed", "Purchased"] * 1680, note="x").to_csv(
        tmp_path / "log.csv", index=False
    )
    output = sh(tmp_path, "bakeoff", "init", "shop", "--task", "recommend", "--data", "log.csv")
    events = read_params(Project(tmp_path / "shop")).dataset().settings.events
    assert (events.time, events.type, events.predict) == ("placed", "what", ["purchased"])
    assert "no role: note" in output


def test_a_dataset_is_added_to_a_project_and_nothing_in_it_is_lost(tmp_path, init):
    init(["user", "item", "rating", "time"])
    file = tmp_path / "shop/params.yaml"
    file.write_text(file.read_text() + "# my own note\n")
    before = file.read_text().splitlines()
    sh(tmp_path, "bakeoff", "init", "shop", "--task", "rate", "--data", "log.csv")
    assert list(read_params(Project(tmp_path / "shop")).datasets) == ["shop", "log"]
    assert set(before) <= set(file.read_text().splitlines())
    assert "already in params.yaml" in init(["user", "item", "rating", "time"], status=2)


def test_a_shops_log_is_split_by_date_and_its_guests_are_counted_out(tmp_path):
    random = np.random.default_rng(0)
    log = pd.DataFrame(
        random.integers([4000, 300, 10**7], size=(16_000, 3)), columns=["customer", "sku", "time"]
    )
    log = log.assign(
        time=log["time"] + 1_700_000_000, customer=log["customer"].where(log.index % 10 > 0)
    )
    log.to_csv(tmp_path / "log.csv", index=False)
    output = sh(tmp_path, "bakeoff", "init", "shop", "--task", "recommend", "--data", "log.csv")
    settings = read_params(Project(tmp_path / "shop")).dataset().settings
    assert (settings.split.by, settings.validation.tolerate) == ("date", {"customer": 15})
    assert "1,600 rows have no 'customer'" in output
