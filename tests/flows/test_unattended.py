"""Schedules and failures, on real servers and processes."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pandas as pd
import psutil
import pytest
from ruamel.yaml import YAML

from bakeoff.components.tether import is_alive
from tests.shell import free_port, new_project, sh, until

pytestmark = pytest.mark.slow
BROKEN = """
from bakeoff.components.tasks.recommend.models.popularity import Popularity
class Broken(Popularity):
    def fit(self, trial):
        raise RuntimeError("no luck")
"""


@pytest.fixture
def inbox():
    messages = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", messages
        server.shutdown()


def test_a_schedule_retrains_announces_and_survives_a_broken_model(tmp_path, inbox):
    models = {"ease": {"kind": "ease"}, "broken": {"kind": "broken.py:Broken"}}
    folder, (address, messages), port = new_project(tmp_path / "shop", models), inbox, free_port()
    (folder / "broken.py").write_text(BROKEN)
    extra = {
        "schedule": {"cron": "* * * * *", "timezone": "Asia/Bangkok"},
        "notify": ["custom-webhook/ops"],
    }
    YAML().dump(dict(YAML().load(folder / "params.yaml")) | extra, folder / "params.yaml")
    prefect = ["env", f"PREFECT_HOME={tmp_path / 'client'}"]
    up = psutil.Popen(
        ["bakeoff", "up", "--prefect-port", port, "--mlflow-port", free_port()],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        assert any("Ctrl-C" in line for line in up.stdout)
        block = (
            "from prefect.blocks.notifications import CustomWebhookNotificationBlock as Block\n"
            "body = {'subject': '{{subject}}'}\n"
            f"Block(name='ops', url='{address}', json_data=body).save('ops')"
        )
        sh(folder, *prefect, "python", "-c", block)
        until(lambda: len(messages) >= 2)
        assert [each["subject"] for each in messages[:2]] == [
            "bakeoff, shop: version 1, ease, is promoted",
            "bakeoff, the run failed",
        ]
        artifacts = httpx.post(
            f"http://127.0.0.1:{port}/api/artifacts/filter", trust_env=False
        ).json()
        assert "There was no champion" in next(
            each["data"] for each in artifacts if each["key"] == "gate-shop"
        )
        job = ["-p", "query=recommend --all -k 2", "-p", "out=scores/top.csv", "--watch"]
        sh(folder, *prefect, "prefect", "deployment", "run", "score/shop", *job, timeout=200)
        assert len(pd.read_csv(folder / "scores/top.csv")) == 480
        children = up.children(recursive=True)
    finally:
        up.kill()
        up.wait()
    until(lambda: not any(map(is_alive, children)), seconds=60)
