import base64
import io
import shutil

import pandas as pd
import pytest
from fastapi.testclient import TestClient

import bakeoff
from bakeoff.components.errors import UserError
from bakeoff.components.params import read_params
from bakeoff.components.sources import limits
from bakeoff.components.tracking import registry
from bakeoff.components.tracking.champion import files_of
from bakeoff.components.tracking.store import Store
from bakeoff.server import run
from bakeoff.server.app import create_app
from tests import synthetic
from tests.routes import towns
from tests.tasks.classify import shapes
from tests.tasks.complete import incidents


def served(project, token=None):
    synthetic.run_stages(project, "register")
    return TestClient(create_app(read_params(project), token), base_url="http://127.0.0.1")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return synthetic.write_project(
        tmp_path_factory.mktemp("shop"), models={"ease": {"kind": "ease"}}
    )


@pytest.fixture(scope="module")
def client(project):
    return served(project)


def items(answer):
    assert answer.status_code == 200, answer.text
    return [row["item"] for row in answer.json()["rows"]]


def test_it_answers_as_python_does_and_names_the_version(client, project):
    answer = client.post("/shop/recommend", json={"user": "007", "k": 5, "explain": True}).json()
    expected = bakeoff.load(project=project.root).recommend("007", k=5, explain=True)
    assert answer["rows"] == expected.to_dict("records")
    assert (answer["version"], answer["model"]) == ("1", "ease")
    assert len(items(client.post("/shop/similar", json={"items": ["i1"], "k": 3}))) == 3
    assert client.get("/health").json() == {"versions": {"shop": "1"}, "stale": []}
    assert "/shop/recommend" in client.get("/openapi.json").json()["paths"]


def test_fresh_events_and_unavailable_items_take_effect_at_once(client, project):
    first, second, *_ = items(client.post("/shop/recommend", json={"user": "007"}))
    assert first not in items(
        client.post("/shop/recommend", json={"user": "007", "history": [first]})
    )
    assert client.put("/shop/unavailable", json={"items": [second, "new"]}).json()["unknown"] == [
        "new"
    ]
    for each in client, served(project):
        assert second not in items(each.post("/shop/recommend", json={"user": "007"}))
    client.put("/shop/unavailable", json={"items": []})
    assert second in items(client.post("/shop/recommend", json={"user": "007"}))


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"json": {"usr": "007"}}, 422, "did you mean 'user'"),
        ({"json": {"user": "007", "k": 0}}, 422, "body.k"),
        ({"json": {"user": "007", "where": ["genre=horor"]}}, 400, "did you mean 'horror'"),
        ({"content": b"{", "headers": {"content-type": "application/json"}}, 422, "JSON"),
        (
            {"content": rb'{"\ud800": 1}', "headers": {"content-type": "application/json"}},
            400,
            "surrogate",
        ),
        ({"json": {}, "headers": {"host": "example.invalid"}}, 403, "only to localhost"),
        (
            {"json": {}, "headers": {"content-length": str(limits.REQUEST_BYTES + 1)}},
            413,
            "at most",
        ),
    ],
)
def test_a_bad_request_gets_the_cause(client, request_, status, cause):
    answer = client.post("/shop/recommend", **request_)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


def test_any_other_address_needs_a_token(project, monkeypatch):
    monkeypatch.delenv("BAKEOFF_TOKEN", raising=False)
    with pytest.raises(UserError, match="set BAKEOFF_TOKEN"):
        run(project, "0.0.0.0", 1)
    guarded = served(project, token="open sesame")
    asked = [
        guarded.post(
            "/shop/recommend", json={"user": "007"}, headers={"authorization": f"Bearer {each}"}
        )
        for each in ("", "open sesame")
    ]
    assert [each.status_code for each in (*asked, guarded.get("/health"))] == [401, 200, 200]


def test_it_swaps_champions_and_keeps_the_old_one_if_the_new_will_not_load(tmp_path):
    client = served(synthetic.write_project(tmp_path))
    live = client.app.state.live
    project = synthetic.write_project(tmp_path, models={"ease": {"kind": "ease"}})
    synthetic.run_stages(project, "register")
    live.refresh()
    assert client.post("/shop/recommend", json={"user": "007"}).json()["version"] == "2"
    shutil.rmtree(files_of(Store(project), "shop", "1") / "model/data")
    registry.roll_back(Store(project), "shop")
    live.refresh()
    assert client.post("/shop/recommend", json={"user": "007"}).json()["version"] == "2"
    assert client.get("/health").json()["stale"] == ["shop"]


def test_it_follows_a_registry_that_was_made_anew(tmp_path):
    client = served(project := synthetic.write_project(tmp_path))
    Store(project).client.delete_registered_model("shop")
    synthetic.write_project(tmp_path, models={"ease": {"kind": "ease"}})
    synthetic.run_stages(project, "register")
    client.app.state.live.refresh()
    answer = client.post("/shop/recommend", json={"user": "007"}).json()
    assert (answer["version"], answer["model"]) == ("1", "ease")


def test_complete(tmp_path):
    incidents.table(300).to_csv(tmp_path / "records.csv", index=False)
    client = served(
        synthetic.project_of(
            tmp_path, {"task": "complete", "records": incidents.RECORDS}, {"knn": {"kind": "knn"}}
        )
    )
    row = {
        "id": 12345678901234567,
        "zone": "003",
        "district": None,
        "shift": "late",
        "dice": "face 1",
        "cost": 30,
    }
    answer = client.post("/shop/complete", json={"rows": [row, row | {"id": None}]}).json()
    assert answer["rows"] == [row | {"district": "D3"}, row | {"id": None, "district": "D3"}]
    assert [(cell["row"], cell["column"]) for cell in answer["cells"]] == [
        (1, "district"),
        (2, "district"),
    ]


def test_classify_takes_bytes_and_never_a_path(tmp_path):
    shapes.write(tmp_path / "pictures", each=20)
    model = {"kind": "cnn", "epochs": 2, "width": 12, "batch_size": 32, "learning_rate": 0.01}
    client, content = (
        served(synthetic.project_of(tmp_path, shapes.dataset(), {"cnn": model})),
        io.BytesIO(),
    )
    shapes.picture("red", 99).save(content, "PNG")
    images = [
        base64.b64encode(content.getvalue()).decode(),
        str(tmp_path / "pictures/red/red0.png"),
    ]
    good, path = client.post("/shop/classify", json={"images": images, "explain": True}).json()[
        "rows"
    ]
    assert (good["label"], base64.b64decode(good["heat_map"])[1:4]) == ("red", b"PNG")
    assert (path["label"], path["error"]) == (None, "it is not an image")


def test_rate_and_route(tmp_path):
    project = synthetic.write_project(
        tmp_path,
        synthetic.ratings(),
        None,
        towns.places(120),
        "rate",
        items=towns.ITEMS,
        places=towns.ON_FOOT,
    )
    client = served(project)
    pairs = [{"user": "007", "item": "i1"}]
    expected = bakeoff.load(project=tmp_path).rate(pd.DataFrame(pairs)).to_dict("records")
    assert client.post("/shop/rate", json={"pairs": pairs}).json()["rows"] == expected
    asked = {"user": "007", "start": "i0", "stops": 2}
    best = client.post("/shop/route", json=asked).json()["rows"][1]["place"]
    client.put("/shop/unavailable", json={"items": [best]})
    assert client.post("/shop/route", json=asked).json()["rows"][1]["place"] != best


def test_profile(tmp_path):
    client = served(
        synthetic.write_project(
            tmp_path, models={"m": {"kind": "majority"}}, task="profile", category="genre"
        )
    )
    (row,) = client.post("/shop/profile", json={"history": ["i1"]}).json()["rows"]
    assert (row["type"] in synthetic.GENRES, row["basis"]) == (True, "history")
