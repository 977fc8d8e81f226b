"""A project shared through git and a DVC remote, and taken back in time."""

import os
import shutil

import pytest

from tests import synthetic
from tests.shell import new_project, repro, sh, versions

AUTHOR = ["-c", "user.name=tests", "-c", "user.email=tests@example.invalid"]


@pytest.mark.slow
def test_a_clone_trains_nothing_and_an_old_commit_gives_its_figures(tmp_path):
    here, there = new_project(tmp_path / "my café", {"ease": {"kind": "ease"}}), tmp_path / "clone"
    sh(here, "dvc", "remote", "add", "-d", "shared", tmp_path / "remote")
    metrics = "data/bakeoff/shop/metrics.json"

    def commit():
        repro(here)
        sh(here, "git", "add", ".gitignore", ".dvc", "dvc.yaml", "dvc.lock", "params.yaml")
        sh(here, "git", *AUTHOR, "commit", "-m", "A run")
        sh(here, "dvc", "push")
        return (here / metrics).read_text()

    first = commit()
    synthetic.events(seed=1).to_csv(here / "data/events.csv", index=False)
    second = commit()
    assert first != second

    sh(tmp_path, "git", "clone", here, there)
    sh(there, "dvc", "pull")
    assert repro(there) == set()
    assert ((there / metrics).read_text(), versions(there)) == (second, (1, 1))

    sh(here, "git", "checkout", "HEAD~")
    sh(here, "dvc", "checkout")
    (here / metrics).unlink()
    shutil.rmtree(here / ".dvc/cache/runs")
    sh(
        here,
        "dvc",
        "repro",
        "--force",
        "--downstream",
        "ingest@shop",
        env=os.environ | {"BAKEOFF_FROZEN": "1"},
    )
    assert repro(here, env=os.environ | {"BAKEOFF_FROZEN": "1"}) == set()
    assert ((here / metrics).read_text(), versions(here)) == (first, (2, 2))
