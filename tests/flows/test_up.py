"""`bakeoff up`: real servers on loopback, and a deployment run through them."""

import re
import signal
import subprocess

import httpx
import psutil
import pytest

from tests.shell import free_port, new_project, repro, sh, versions


@pytest.mark.slow
def test_a_deployment_does_the_whole_job_and_ctrl_c_stops_everything(tmp_path):
    folder = new_project(tmp_path / "shop", {"ease": {"kind": "ease"}})
    ports = ["--prefect-port", free_port(), "--mlflow-port", free_port()]
    up = psutil.Popen(["bakeoff", "up", *ports], cwd=folder, stdout=subprocess.PIPE, text=True)
    try:
        said = ""
        while "Ctrl-C" not in said and (line := up.stdout.readline()):
            said += line
        prefect, mlflow = re.findall(r"http://127\.0\.0\.1:\d+", said)
        command = re.search(r"prefect deployment run .*", said)[0]
        sh(folder, "env", f"PREFECT_HOME={tmp_path / 'client'}", *command.split(), timeout=300)

        tasks = httpx.post(f"{prefect}/api/task_runs/filter", trust_env=False).json()
        assert len(tasks) == 9
        assert {"check", "train@ease", "register@shop"} <= {task["name"] for task in tasks}
        logs = httpx.post(f"{prefect}/api/logs/filter", trust_env=False).json()
        assert "events: 3,360 rows" in [log["message"] for log in logs]
        models = httpx.get(f"{mlflow}/api/2.0/mlflow/registered-models/search", trust_env=False)
        assert [model["name"] for model in models.json()["registered_models"]] == ["shop"]
        assert repro(folder) == set()
        assert versions(folder) == (1, 1)
        assert "already running" in sh(folder, "bakeoff", "up", status=2)
        children = up.children(recursive=True)
    finally:
        up.send_signal(signal.SIGINT)
        status = up.wait(90)
    assert status == 0
    assert not [each for each in children if each.is_running() and each.status() != "zombie"]
    assert not (folder / "prefect.toml").exists()
