"""Runs the real commands, as a user would."""

import re
import socket
import subprocess
import time

from mlflow import MlflowClient
from ruamel.yaml import YAML

from tests import synthetic


def sh(folder, *command, status=0, **options):
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def until(condition, seconds=300, pause=0.5):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return found


def new_project(folder, models):
    """A project called `shop`, made by `bakeoff init` from files inside it."""
    (folder / "data").mkdir(parents=True)
    synthetic.events().to_csv(folder / "data/events.csv", index=False)
    synthetic.items().to_csv(folder / "data/items.csv", index=False)
    files = ["--data", "data/events.csv", "--items", "data/items.csv"]
    sh(folder, "bakeoff", "init", ".", "--name", "shop", "--task", "recommend", *files)
    set_models(folder, models)
    return folder


def set_models(folder, models):
    params = YAML().load(folder / "params.yaml")
    params["models"] = {name: {"dataset": "shop"} | model for name, model in models.items()}
    YAML().dump(params, folder / "params.yaml")


def repro(folder, **options):
    """Run `dvc repro`. Return the stages that ran, but for `check` and `register`."""
    ran = re.findall(r"^Running stage '(.*)':", sh(folder, "dvc", "repro", **options), re.M)
    return set(ran) - {"check", "register@shop"}


def registry(folder):
    uri = f"sqlite:///{folder / 'mlflow.db'}"
    return MlflowClient(uri, uri)


def versions(folder):
    """How many versions there are, and which is the champion."""
    client = registry(folder)
    champion = client.get_model_version_by_alias("shop", "champion")
    return len(client.search_model_versions()), int(champion.version)
