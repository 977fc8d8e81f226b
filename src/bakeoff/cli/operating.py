"""The commands that change what is live, serve it, and clear out what is not."""

import os
import shutil
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

if TYPE_CHECKING:
    from bakeoff.components.tracking.store import Store

Dataset = Annotated[str | None, Argument(help="Needed only where there are several.")]
CACHES = ["refits", "heat-maps", "checkpoints"]


def promote(
    dataset: Dataset = None,
    version: Annotated[int | None, Option(min=1, help="By default, the latest winner.")] = None,
) -> None:
    """Approve a version, or overrule the gate: make it the champion."""
    from bakeoff.components.tracking import champion, registry

    store, name = _store_and_name(dataset)
    challenger = champion.find_challenger(store, name)
    if not (number := version or (challenger and challenger.version)):
        raise UserError(f"'{name}' has no winner to promote. Run `bakeoff run`.")
    registry.promote(store, name, str(number), "a person promoted it")
    _show(store, name)


def rollback(dataset: Dataset = None) -> None:
    """Restore the champion before this one."""
    from bakeoff.components.tracking.registry import roll_back

    store, name = _store_and_name(dataset)
    roll_back(store, name)
    _show(store, name)


def serve(
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    host: Annotated[str, Option(help="Any but loopback needs BAKEOFF_TOKEN.")] = "127.0.0.1",
) -> None:
    """Answer every champion's queries over HTTP."""
    # Requests run side by side, and waking more threads takes a small one longer than its sums.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from bakeoff.server import run

    run(Project.find(), host, port)


def clean(
    days: Annotated[float, Option(min=0, help="Keep versions and runs younger than this.")] = 30,
    snapshots: Annotated[
        bool, Option("--snapshots", help="Also the data that no commit names.")
    ] = False,
) -> None:
    """Delete old versions, runs and caches. The champion and its predecessor stay."""
    from dvc.repo import Repo
    from filelock import FileLock

    from bakeoff.components.params import read_params
    from bakeoff.components.tracking.pruning import prune
    from bakeoff.components.tracking.store import Store

    project = Project.find()
    with FileLock(project.local("run.lock")):
        for name in read_params(project).datasets:
            versions, runs = prune(Store(project), name, days)
            print(f"{name}: deleted {versions} versions and {runs} runs")
        for cache in CACHES:
            shutil.rmtree(project.local(cache), ignore_errors=True)
        with Repo(str(project.root)) as repo:
            if not snapshots:
                print("DVC's cache, with the data of earlier runs, stays. --snapshots clears it.")
            elif repo.config["cache"].get("dir"):
                print("DVC's cache may be shared with other projects, and is left alone.")
            else:
                repo.gc(workspace=True, all_commits=True, all_experiments=True, force=True)
                print("DVC's cache keeps only what the workspace, a commit or an experiment names.")


def _store_and_name(dataset: str | None) -> tuple["Store", str]:
    from bakeoff.components.params import read_params
    from bakeoff.components.tracking.store import Store

    params = read_params(Project.find())
    if dataset is None and len(params.datasets) > 1:
        raise UserError(f"name the dataset: {', '.join(params.datasets)}")
    return Store(params.project), params.dataset(dataset).name


def _show(store: "Store", name: str) -> None:
    from bakeoff.cli.display import show_champion
    from bakeoff.components.tracking.champion import live_champion

    show_champion(live_champion(store, name))
