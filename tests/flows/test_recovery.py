"""Crashes, a full disk and rival runs, with the champion answering throughout."""

import subprocess
from contextlib import suppress

import psutil
import pytest

import bakeoff
from bakeoff.components.tether import is_alive
from tests import synthetic
from tests.shell import new_project, registry, repro, sh, until, versions

pytestmark = pytest.mark.slow
STAGES = ["check", "fetch", "ingest", "validate", "features", "train", "evaluate", "refit"]
PRIVATE_MOUNTS = ["unshare", "--mount", "--map-root-user"]
# On a small disk of its own, which is left a little more room for each run until one succeeds.
SQUEEZED = """
set -e
mount -t tmpfs -o size=64m tmpfs small
cp -a shop small && cd small/shop && bakeoff status
for spare in 0 100 300 600 1000 2000 4000 8000 16000; do
  fallocate -l $(( $(df -k --output=avail . | tail -1) - spare ))K ../ballast
  if dvc repro; then echo "succeeded with $spare"; break; fi
  python -c "import bakeoff; assert len(bakeoff.load().recommend('007')) == 10"
  rm ../ballast
done
cp -a . ../../after
"""


@pytest.fixture
def folder(tmp_path):
    """A project with a champion, and newer data that no run has seen."""
    folder = new_project(tmp_path / "shop", {"ease": {"kind": "ease"}})
    repro(folder)
    synthetic.events(seed=1).to_csv(folder / "data/events.csv", index=False)
    return folder


def kill_in(stage, folder, *command):
    """Kill the command outright once the stage has begun, and wait for the rest to follow."""
    run = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def family_in_stage():
        assert run.poll() is None, f"the run ended before {stage}"
        with suppress(psutil.Error):
            family = run.children(recursive=True)
            return any(each.cmdline()[2:4] == ["stage", stage] for each in family) and family

    family = until(family_in_stage, pause=0.02)
    run.kill()
    run.wait()
    until(lambda: not any(map(is_alive, family)), seconds=60)
    assert len(bakeoff.load(project=folder).recommend("007")) == 10


def test_after_a_kill_in_each_stage_two_runs_at_once_both_succeed(folder):
    for stage in STAGES:
        kill_in(stage, folder, "dvc", "repro")
    kill_in("register", folder, "bakeoff", "run")
    runs = [
        subprocess.Popen(["bakeoff", "run"], cwd=folder, stdout=subprocess.DEVNULL)
        for _ in range(2)
    ]
    assert [each.wait(300) for each in runs] == [0, 0]
    assert versions(folder) == (2, 2)
    assert {run.info.status for run in registry(folder).search_runs(["1"])} == {"FINISHED"}


def test_a_full_disk_stops_the_run_and_needs_only_room(folder):
    if subprocess.run([*PRIVATE_MOUNTS, "true"]).returncode:
        pytest.skip("this machine allows no mount namespace")
    (folder.parent / "small").mkdir()
    said = sh(folder.parent, *PRIVATE_MOUNTS, "bash", "-c", SQUEEZED)
    assert "succeeded with" in said
    assert "succeeded with 0" not in said
    assert versions(folder.parent / "after") == (2, 2)
