"""Reads the pipeline from DVC, and runs its stages through DVC, so that both share one cache."""

import logging
import os
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import networkx as nx
import psutil
from dvc.exceptions import DvcException
from dvc.repo import Repo

from bakeoff.components.errors import UserError
from bakeoff.components.project import FROZEN
from bakeoff.components.tether import OWNER
from bakeoff.flows.processes import stop

FIRST_STAGE = "check"
LAST_STAGE = "register"

for _library in "dvc", "dvc_data", "dvc_objects":  # the level at which they draw no progress bars
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def read_graph(root: Path, datasets: Sequence[str]) -> "nx.DiGraph[str]":
    """The stages that those datasets need, with an edge from each to those that use its outputs."""
    try:
        with Repo(str(root)) as repo:
            graph: nx.DiGraph[str] = nx.relabel_nodes(repo.index.graph.reverse(), _address)
    except DvcException as error:
        raise UserError(f"DVC: {error}") from None
    targets = {f"{LAST_STAGE}@{name}" for name in datasets}
    needed = targets.union(*(nx.ancestors(graph, target) for target in targets))
    graph.remove_nodes_from(set(graph) - needed)
    reduced: nx.DiGraph[str] = nx.transitive_reduction(graph)  # fewer arrows in Prefect's picture
    return reduced


def _address(stage: object) -> str:
    return str(getattr(stage, "name", None) or getattr(stage, "addressing"))  # noqa: B009


def stale_stages(root: Path, graph: "nx.DiGraph[str]") -> set[str]:
    """The stages that have changed since the first one ran, and all that come after those."""
    try:
        with Repo(str(root)) as repo:
            changed = {stage for stage in repo.status() if stage in graph} - {FIRST_STAGE}
    except DvcException as error:
        raise UserError(f"DVC: {error}") from None
    return changed.union(*(nx.descendants(graph, stage) for stage in changed))


def child_environment() -> dict[str, str]:
    # dvc.yaml calls `bakeoff`, which must be this one even if its environment is not activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    return {**os.environ, "PATH": path, "PYTHONIOENCODING": "utf-8", OWNER: str(os.getpid())}


class StageRunner:
    """Runs stages from any thread. Leaving its block ends those that are still running."""

    def __init__(self, root: Path, forced: set[str], frozen: bool) -> None:
        self.root, self.forced, self.frozen, self.open = root, forced, frozen, True
        self.processes: list[psutil.Popen] = []
        self.lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.open = False
        for process in self.processes:
            if process.returncode is None:
                stop(process)

    def reproduce(self, stage: str, threads: int, on_line: Callable[[str], None]) -> bool:
        """Run one stage, or restore it from the cache. Return whether it succeeded."""
        dvc = [sys.executable, "-Pm", "dvc", "--wait-for-lock"]
        environment = {"OMP_NUM_THREADS": str(threads), **child_environment()}
        environment |= {FROZEN: "1"} if self.frozen else {}
        with self.lock:
            if not self.open:
                return False
            process = psutil.Popen(
                [*dvc, "repro", "--single-item", stage, *["--force"] * (stage in self.forced)],
                cwd=self.root,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
            self.processes.append(process)
        with process:
            for line in process.stdout:
                on_line(line.rstrip())
        return bool(process.returncode == 0)
