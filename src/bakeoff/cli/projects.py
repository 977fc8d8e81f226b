"""The commands that run a project and look at it."""

import logging
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

if TYPE_CHECKING:
    from bakeoff.components.params import Params
    from bakeoff.components.tasks.results import Evaluation
    from bakeoff.components.tracking.status import Status

Datasets = Annotated[list[str] | None, Argument(help="Datasets in params.yaml; by default, all.")]


def run(
    datasets: Datasets = None,
    frozen: Annotated[bool, Option("--frozen", help="Use the snapshots; read no source.")] = False,
) -> None:
    """Run what is out of date, from the data to a registered champion."""
    from bakeoff.cli import display
    from bakeoff.components.stages.check import check_settings
    from bakeoff.flows.services import some_prefect_server

    params = _params()
    names = [params.dataset(name).name for name in datasets or params.datasets]
    check_settings(params)
    _interrupt_once()
    try:
        with some_prefect_server(params.project):
            from bakeoff.cli.progress import shown_progress
            from bakeoff.flows.pipeline import REFUSED, pipeline

            with shown_progress() as succeeded:
                state = pipeline(names, frozen, return_state=True)
    except KeyboardInterrupt:
        print("Interrupted. Finished stages are kept.", file=sys.stderr)
        raise
    results = _results(params, [name for name in names if f"register@{name}" in succeeded])
    for each in results.values():
        display.show_status(each)
    if state.name == REFUSED:
        raise UserError(state.message)
    if not state.is_completed():
        sys.exit(state.message)
    first = results[names[0]].evaluation
    assert first
    rivals = [each for each in params.datasets.values() if each.task.name == first.task]
    display.show_next_steps(first, name_dataset=len(rivals) > 1)


def status(datasets: Datasets = None) -> None:
    """Show each dataset's leaderboard and champion."""
    from bakeoff.cli import display

    params = _params()
    for name, each in _results(params, datasets or params.datasets).items():
        display.show_status(each)
        if each.evaluation and _is_outdated(each.evaluation, params):
            print("The models in params.yaml have changed since. Run `bakeoff run`.")
        if not (each.champion or each.challenger):
            print(f"{name} has no champion yet. Run `bakeoff run`.")


def report(
    datasets: Datasets = None,
    out: Annotated[Path | None, Option(help="By default, data/bakeoff/report.html.")] = None,
) -> None:
    """Write the results as one HTML file."""
    from bakeoff.components.report.page import render_report
    from bakeoff.components.sources.writer import write_text

    params = _params()
    results = [
        each for each in _results(params, datasets or params.datasets).values() if each.evaluation
    ]
    if not results:
        raise UserError("there is nothing to report yet. Run `bakeoff run`.")
    out = out or params.project.generated / "report.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{out}: the report's name must end in .html")
    write_text(render_report(results), out)
    print(out.resolve().as_uri())


def up(
    prefect_port: Annotated[int, Option(min=1, max=65535)] = 4200,
    mlflow_port: Annotated[int, Option(min=1, max=65535)] = 5000,
) -> None:
    """Start a Prefect server, the deployments and the MLflow UI. Ctrl-C stops them."""
    from bakeoff.flows.connection import configure
    from bakeoff.flows.services import running

    params = _params()
    project = params.project
    configure(project)
    _interrupt_once()
    print("Starting...", flush=True)
    try:
        with running(project, prefect_port, mlflow_port) as live:
            prefix = f"PREFECT_API_URL={live.needs_api_url} " if live.needs_api_url else ""
            print(f"Prefect  {live.prefect_url}\nMLflow   {live.mlflow_url}\n")
            print(f"To run the pipeline, from another terminal in {project.root}:")
            print(f"  {prefix}prefect deployment run pipeline/{live.deployment} --watch\n")
            if schedule := params.schedule:
                print(
                    f"retrain/{live.deployment} runs at '{schedule.cron}', {schedule.timezone}.\n"
                )
            print("Ctrl-C stops them all.", flush=True)
            live.watch()
    except KeyboardInterrupt:
        print("Stopped.")


def stage(stage: str, name: Annotated[str | None, Argument()] = None) -> None:
    """Run one stage. dvc.yaml calls this."""
    import psutil

    from bakeoff.components.stages import run_stage
    from bakeoff.components.tether import tether

    # Killing DVC alone would leave this running, and writing beside the next run.
    parents = psutil.Process().parents()
    tether(*parents[: 2 if parents and parents[0].name().endswith(("sh", "cmd.exe")) else 1])
    for handler in logging.getLogger("bakeoff").handlers:
        handler.setFormatter(_Marked())
    run_stage(Project.find(), stage, *filter(None, [name]))


class _Marked(logging.Formatter):
    """Marks each line of a warning, so that `bakeoff run` can tell it from a stage's progress."""

    def format(self, record: logging.LogRecord) -> str:
        return indent(super().format(record), "warning: " * (record.levelno == logging.WARNING))


def _interrupt_once() -> None:
    """Being ended or hung up on is like Ctrl-C. A second one must not cut the clean-up short."""
    stops = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]

    def interrupt(*_: object) -> None:
        for stop in stops:
            signal.signal(stop, signal.SIG_IGN)
        raise KeyboardInterrupt

    for stop in stops:
        signal.signal(stop, interrupt)


def _is_outdated(evaluation: "Evaluation", params: "Params") -> bool:
    entries = params.entries_of(params.dataset(evaluation.dataset))
    now = {each.name: each.raw_settings for each in entries if each.name not in evaluation.declined}
    return now != {each.name: each.training.given for each in evaluation.standings}


def _params() -> "Params":
    from bakeoff.components.params import read_params

    return read_params(Project.find())


def _results(params: "Params", names: Iterable[str]) -> dict[str, "Status"]:
    from bakeoff.components.tracking.status import read_status
    from bakeoff.components.tracking.store import Store

    store = Store(params.project)
    return {name: read_status(store, params.dataset(name)) for name in names}
