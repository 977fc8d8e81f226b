"""Each task but `recommend`, from `init` to its queries and its registered model."""

import json
import subprocess
import sys
import zipfile

import pandas as pd
from ruamel.yaml import YAML

from tests.shell import sh
from tests.tasks.classify import shapes
from tests.tasks.complete import incidents


def run_with(folder, models):
    params = YAML().load(folder / "params.yaml")
    params["models"] = {name: params["models"][name] | more for name, more in models.items()}
    YAML().dump(params, folder / "params.yaml")
    sh(folder, "dvc", "repro")
    sh(folder, "bakeoff", "report")
    return (folder / "data/bakeoff/report.html").read_text()


def from_pyfunc(folder, name, request):
    script = (
        "import mlflow, pandas as pd\n"
        f"model = mlflow.pyfunc.load_model('models:/{name}@champion')\n"
        f"print(model.predict({request}).to_json(orient='records'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=folder)
    return pd.DataFrame(json.loads(printed))


def test_complete(tmp_path):
    incidents.table(400).to_csv(tmp_path / "records.csv", index=False)
    holes = incidents.holed(incidents.table(40, seed=1)).assign(note="=1+1")
    holes.to_csv(tmp_path / "holes.csv", index=False)
    sh(
        tmp_path,
        "bakeoff",
        "init",
        ".",
        "--name",
        "log",
        "--task",
        "complete",
        "--data",
        "records.csv",
    )
    report = run_with(tmp_path, {"log-knn": {}})
    assert all(title in report for title in ["By field", "By missing rate", "against confidence"])

    sh(tmp_path, "bakeoff", "complete", "holes.csv", "--out", "filled.csv")
    filled, cells = (
        pd.read_csv(tmp_path / name, dtype=str) for name in ("filled.csv", "filled.cells.csv")
    )
    assert filled.notna().all(axis=None)
    assert filled.where(holes.notna()).equals(holes)
    assert len(cells) == holes.isna().sum().sum()
    assert from_pyfunc(tmp_path, "log", "pd.read_csv('holes.csv', dtype=str)")[list(holes)].equals(
        filled
    )

    sh(tmp_path, "bakeoff", "complete", "holes.csv", "--out", "filled.xlsx")
    sheets = pd.read_excel(tmp_path / "filled.xlsx", None, engine="calamine", dtype=str)
    assert sheets["table"].equals(filled)
    with zipfile.ZipFile(tmp_path / "filled.xlsx") as workbook:
        styled = workbook.read("xl/worksheets/sheet1.xml").decode().count('" s="')
        assert "FFEB9C" in workbook.read("xl/styles.xml").decode()
    assert styled == len(cells)
    assert "is one of the inputs" in sh(
        tmp_path, "bakeoff", "complete", "holes.csv", "--out", "holes.csv", status=2
    )


def test_classify(tmp_path):
    shapes.write(tmp_path / "pictures")
    shapes.picture("green", 999).save(tmp_path / "new.png")
    sh(
        tmp_path,
        "bakeoff",
        "init",
        ".",
        "--name",
        "pics",
        "--task",
        "classify",
        "--data",
        "pictures",
    )
    report = run_with(
        tmp_path, {"pics-attention_cnn": {"epochs": 3, "width": 12, "batch_size": 32}}
    )
    assert all(
        title in report for title in ["Confusion matrix", "Where it looks", "confident mistakes"]
    )

    sh(tmp_path, "bakeoff", "classify", "new.png", "--explain", "--out", "labels.csv")
    (answer,) = pd.read_csv(tmp_path / "labels.csv").itertuples()
    assert (answer.path, answer.label) == ("new.png", "green")
    assert (tmp_path / answer.heat_map).read_bytes().startswith(b"\x89PNG")
    served = from_pyfunc(
        tmp_path, "pics", "pd.DataFrame({'image': [open('new.png', 'rb').read()]})"
    )
    assert abs(served["confidence"].item() - answer.confidence) < 1e-6


def test_the_pink_line(tmp_path):
    sh(tmp_path, "bakeoff", "init", ".", "--example", "pink-line")
    report = run_with(tmp_path, {"pink-line-bias": {}, "pink-line-types-majority": {}})
    assert report.count("are simulated") == 2
    assert "Time per prediction" in report

    asked = ["--type", "historical", "--type", "cultural", "--start", "PK01", "--budget", "6h"]
    assert "are simulated" in sh(tmp_path, "bakeoff", "route", *asked, "--out", "day.csv")
    day = pd.read_csv(tmp_path / "day.csv")
    assert set(day["category"].dropna()) == {"historical", "cultural"}
    request = (
        "pd.DataFrame({'start': ['PK01'], 'budget': ['6h'], 'types': [['historical', 'cultural']]})"
    )
    assert list(from_pyfunc(tmp_path, "pink-line", request)["place"]) == list(day["place"])
    sh(tmp_path, "bakeoff", "route", *asked, "--out", "day.html")
    assert "are simulated" in (tmp_path / "day.html").read_text()

    sh(tmp_path, "bakeoff", "profile", "--all", "--out", "types.csv")
    assert len(pd.read_csv(tmp_path / "types.csv")) == 600
