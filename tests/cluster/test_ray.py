"""A real cluster of two Ray nodes, which share no disk with the project or each other."""

import re
import secrets
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
from ruamel.yaml import YAML

import bakeoff
from bakeoff.components.tasks.results import Evaluation
from tests import synthetic
from tests.shell import new_project, registry, repro, set_models, sh, until, versions

pytestmark = pytest.mark.slow
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
ADDRESS = "ray://10.9.0.1:10001"
CLIENTS_SERVER = "--mode=specific-server"
# Popularity, whose first fit dies with its process. It says where it ran.
DOOMED = """
import os, pathlib, signal
import numpy as np, ray
from bakeoff.components.tasks.recommend.models.popularity import Popularity

class Doomed(Popularity):
    def fit(self, trial):
        assert not pathlib.Path({project!r}).exists()
        if not (mark := pathlib.Path({mark!r})).exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        super().fit(trial)
"""
# A network with a bug, which leaves a file for each try.
BROKEN = """
import tempfile
from bakeoff.components.tasks.recommend.models.birnn import BiRNNRecommender

class Broken(BiRNNRecommender):
    def fit(self, trial):
        tempfile.mkstemp(dir={tries!r})
        raise ValueError("a bug of mine")
"""


@dataclass(frozen=True)
class Nodes:
    process: psutil.Popen
    folder: Path  # which they cannot see

    @property
    def inside(self):
        """Runs a command on their network, with our own view of the disk."""
        return "nsenter", "-t", str(self.process.pid), "--user", "--net", "--preserve-credentials"

    def start(self, folder, *command):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*self.inside, *command], cwd=folder, **output)

    def running(self, word):
        """Their processes that have `word` in their command."""
        found = []
        for each in self.process.children(recursive=True):
            with suppress(psutil.Error):
                found += [each] if word in " ".join(each.cmdline()) else []
        return found

    def project(self, name, models):
        folder = new_project(self.folder / name, models)
        YAML().dump(
            dict(YAML().load(folder / "params.yaml"), cluster=ADDRESS), folder / "params.yaml"
        )
        return folder


@pytest.fixture(scope="module")
def nodes():
    if not shutil.which("ip") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("this machine has no iproute2, or allows no network namespace")
    # A short path, for Ray's sockets.
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as environment:
        environment.setenv("RAY_AUTH_MODE", "token")
        environment.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        script = Path(__file__).with_name("nodes.sh")
        command = [*ISOLATED, "bash", script, folder]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert any("The nodes are up" in line for line in process.stdout)
                yield Nodes(process, Path(folder))
            finally:
                process.kill()


def standings(folder):
    evaluation = Evaluation.read(folder / "data/bakeoff/shop/evaluation.json")
    return {each.name: each for each in evaluation.standings}


def test_a_run_trains_there_outlives_a_killed_worker_and_ends_in_our_cache(nodes, tmp_path):
    models = {"ease": {"kind": "ease"}, "doomed": {"kind": "doomed.py:Doomed"}}
    folder = nodes.project("run", models)
    (folder / "doomed.py").write_text(DOOMED.format(project=str(folder), mark=str(tmp_path / "x")))
    sh(folder, *nodes.inside, "bakeoff", "run")
    assert (tmp_path / "x").exists()
    assert list(standings(folder)) == ["ease", "doomed"]
    assert versions(folder) == (1, 1)
    assert repro(folder) == set()  # from outside, where no cluster answers
    items = bakeoff.load(project=folder).recommend("007", k=3)["item"]
    assert set(map(synthetic.genre_of, items)) == {"musical"}

    said = sh(folder, *nodes.inside, "bakeoff", "tune", "ease", "--trials", "2")
    assert len(re.findall(r"^trial \d: 0\.\d+", said, re.M)) == 2
    tuning = registry(folder).get_experiment_by_name("shop tuning").experiment_id
    assert len(registry(folder).search_runs([tuning])) == 4

    set_models(folder, {"ncf": {"kind": "ncf", "workers": 3}})
    said = sh(folder, *nodes.inside, "bakeoff", "stage", "train", "ncf", status=2)
    assert "room for 2 workers, and this needs 3" in said


def test_a_wrong_token_and_a_bug_in_a_model_are_named_and_not_retried(nodes, tmp_path):
    folder = nodes.project("faults", {"broken": {"kind": "broken.py:Broken", "workers": 2}})
    (folder / "broken.py").write_text(BROKEN.format(tries=str(tmp_path)))
    said = sh(folder, *nodes.inside, "env", "RAY_AUTH_TOKEN=wrong", "bakeoff", "run", status=2)
    assert "needs its RAY_AUTH_TOKEN" in said
    assert "no model of 'shop' could be trained" in said

    said = sh(folder, *nodes.inside, "bakeoff", "stage", "train", "broken", status=2)
    assert "ValueError: a bug of mine" in said.partition("error: on the cluster:")[2]
    assert 1 <= len(list(tmp_path.iterdir())) <= 2


def test_two_workers_match_one_though_a_connection_and_a_worker_are_killed(nodes):
    network = {"kind": "hybrid", "epochs": 6, "width": 32}
    folder = nodes.project("team", {"one": network, "two": network | {"workers": 2}})
    earlier = set(nodes.running(CLIENTS_SERVER))
    with nodes.start(folder, "dvc", "repro", "train@one") as run:
        until(lambda: set(nodes.running(CLIENTS_SERVER)) - earlier, pause=0.05).pop().kill()
        said = run.stdout.read()
    assert run.returncode == 0, said
    assert "asked again" in said

    with nodes.start(folder, "dvc", "repro", "evaluate@shop") as run:
        assert any("epoch 1/6" in line for line in run.stdout)
        until(lambda: nodes.running("RayTrainWorker"))[-1].kill()
        said = run.stdout.read()
    assert run.returncode == 0, said
    assert "epoch 1/6" in said
    one, two = (standings(folder)[name] for name in ("one", "two"))
    assert two.training.fits[0].device == "cpu x 2"
    scores = [each.validation.metrics["ndcg_at_10"] for each in (one, two)]
    assert scores[0].low < scores[1].value < scores[0].high
    assert scores[1].low > 0.2
