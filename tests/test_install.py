"""Installed outside the checkout, from a wheel and from a git URL."""

import os
import sys
import sysconfig
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.shell import sh

CHECKOUT = Path(__file__).parents[1]
LOAD = """
import mlflow, pandas
model = mlflow.pyfunc.load_model("models:/movies@champion")
print(len(model.predict(pandas.DataFrame({"user": ["1"]}))), "films")
"""


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_example_runs_and_mlflow_loads_its_champion(tmp_path, source):
    requirement = f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        sh(CHECKOUT, "uv", "build", "--out-dir", tmp_path)  # the wheel is built from the sdist
        (requirement,) = tmp_path.glob("*.whl")
    sh(tmp_path, "uv", "venv", "--python", sys.executable, "env")
    sh(tmp_path, "uv", "pip", "install", "--python", "env", "--no-deps", requirement)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    assert {path.name for path in packages.iterdir() if (path / "__init__.py").exists()} == {
        "bakeoff"
    }
    # The dependencies are borrowed, as they are gigabytes. Our own install of bakeoff is not.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = {"env": os.environ | {"PATH": f"{tmp_path / 'env/bin'}{os.pathsep}{os.defpath}"}}
    assert str(packages) in sh(
        tmp_path, "python", "-c", "import bakeoff; print(bakeoff)", **options
    )

    sh(tmp_path, "bakeoff", "init", "demo", "--example", "movies", **options)
    params = YAML().load(tmp_path / "demo/params.yaml")
    params["models"] = {"ncf": {"dataset": "movies", "kind": "ncf", "epochs": 1}}
    YAML().dump(params, tmp_path / "demo/params.yaml")
    assert "version 1, ncf" in sh(tmp_path / "demo", "bakeoff", "run", **options)
    assert "10 films" in sh(tmp_path / "demo", "python", "-c", LOAD, **options)
