"""MovieLens, replayed as periods through a real Prefect server's schedule."""

import subprocess

import httpx
import numpy as np
import psutil
import pytest
from ruamel.yaml import YAML

from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.components.sources.examples import example_table
from bakeoff.components.tracking.status import read_status
from bakeoff.components.tracking.store import Store
from tests.shell import free_port, sh, until


@pytest.mark.slow
def test_good_periods_are_promoted_and_bad_ones_leave_the_champion_with_the_reason(tmp_path):
    log = example_table("example:movielens-ratings").sort_values("timestamp", ignore_index=True)
    shuffled = log.copy()
    shuffled.loc[80_000:, "movieId"] = np.random.default_rng(0).permutation(log["movieId"][80_000:])
    log[:60_000].to_csv(tmp_path / "log.csv", index=False)
    sh(
        tmp_path,
        "bakeoff",
        "init",
        ".",
        "--name",
        "films",
        "--task",
        "recommend",
        "--data",
        "log.csv",
    )
    params = dict(YAML().load(tmp_path / "params.yaml"))
    params |= {
        "models": {"ease": {"dataset": "films", "kind": "ease"}},
        "schedule": {"cron": "* * * * *"},
    }
    YAML().dump(params, tmp_path / "params.yaml")
    project, port, failures = Project(tmp_path), free_port(), []

    def status():
        return read_status(Store(project), read_params(project).dataset())

    def after(table, version):
        """The live version and the gate's reason, once the schedule has dealt with `table`."""
        table.to_csv(tmp_path / "draft", index=False)
        (tmp_path / "draft").replace(tmp_path / "log.csv")
        until(lambda: (found := status().challenger) and found.version == version)
        return status().champion.version, status().challenger.decision.reason

    def failure():
        runs = httpx.post(f"http://127.0.0.1:{port}/api/flow_runs/filter", trust_env=False).json()
        failures[:] = [run["state"]["message"] for run in runs if run["state_type"] == "FAILED"]
        return failures

    ports = ["--prefect-port", port, "--mlflow-port", free_port()]
    up = psutil.Popen(["bakeoff", "up", *ports], cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    try:
        assert any("Ctrl-C" in line for line in up.stdout)
        assert after(log[:60_000], "1") == ("1", "there was no champion")
        live, reason = after(log[:80_000], "2")
        assert (live, "not clearly worse" in reason) == ("2", True), reason
        live, reason = after(shuffled, "3")
        assert (live, "score on the new rows has collapsed" in reason) == ("2", True), reason
        live, reason = after(log[:30_000], "4")
        assert (live, reason) == ("2", "the data has collapsed: events: 30,000 rows, from 80,000")
        log.drop(columns="movieId").to_csv(tmp_path / "log.csv", index=False)
        assert "unknown column 'movieId'" in until(failure)[0]
        assert status().champion.version == "2"
        live, reason = after(log, "5")
        assert (live, "not clearly worse" in reason) == ("5", True), reason
    finally:
        up.terminate()
        up.wait(90)
