"""Shows the flow's stages as they run: a bar for each at a terminal, and plain lines elsewhere."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from prefect.states import State
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from bakeoff.flows.pipeline import watchers

EPOCH = re.compile(r"epoch (\d+)/(\d+)")


@contextmanager
def shown_progress() -> Iterator[set[str]]:
    """Yields the stages that have succeeded, as they do."""
    console = Console(markup=False, highlight=False)
    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=12),
        TimeElapsedColumn(),
        TextColumn("{task.fields[line]}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    started: dict[str, tuple[TaskID, float]] = {}
    succeeded: set[str] = set()

    def watch(stage: str, news: str | State[Any]) -> None:
        if isinstance(news, str):
            if stage not in started:
                started[stage] = progress.add_task(stage, total=None, line=""), time.monotonic()
            bar, _ = started[stage]
            progress.update(bar, line=news[:50])
            if news.startswith("warning: "):
                console.print(news, soft_wrap=True)
            if epoch := EPOCH.match(news):
                progress.update(bar, completed=int(epoch[1]), total=int(epoch[2]))
            return
        if news.is_completed():
            succeeded.add(stage)
        outcome = "up to date"
        if stage in started:
            bar, since = started.pop(stage)
            progress.remove_task(bar)
            outcome = f"{time.monotonic() - since:.0f} s"
            outcome = (
                "failed" if news.is_failed() else "cached" if news.name == "Cached" else outcome
            )
        console.print(f"{stage:<32} {outcome}")

    watchers.append(watch)
    try:
        with progress:
            yield succeeded
    finally:
        watchers.remove(watch)
