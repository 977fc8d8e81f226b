"""The commands that answer from a champion."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

import bakeoff
from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)
Dataset = Annotated[str | None, Option(help="Needed only where the project has several.")]
Model = Annotated[str | None, Option(help="Answer from this entry or kind, not the champion.")]
Out = Annotated[Path | None, Option(help="Write a .csv, .parquet, .xlsx or .jsonl file.")]


def recommend(
    context: Context,
    user: Annotated[list[str] | None, Option(metavar="ID", help="A user; can be repeated.")] = None,
    history: Annotated[
        list[str] | None, Option(metavar="ID...", help="A new user's items, oldest first.")
    ] = None,
    everyone: Annotated[bool, Option("--all", help="Every known user.")] = False,
    k: Annotated[int, Option("-k", min=1, help="How many items each.")] = 10,
    dataset: Dataset = None,
    model: Model = None,
    out: Out = None,
) -> None:
    """Recommend items that a user has not seen."""
    if sum(map(bool, [user, history, everyone])) != 1:
        raise UserError("give one of --user ID, --history ID... and --all")
    if context.args and len(history or []) != 1:
        raise UserError(f"unexpected '{context.args[0]}': only one --history takes several ids")
    history = [*history, *context.args] if history else None
    answers = bakeoff.load(dataset, model=model)
    if history and (left_out := answers.unknown_items(history)):
        log.warning("Not in the catalogue, and so left out: %s", ", ".join(left_out))
    answer = answers.recommend(user, history=history, k=k)
    for stranger in answer["user"][answer["basis"] == "popular"].unique():
        log.warning("Nothing is known of %s: showing what is popular.", stranger or "this history")
    _deliver(answer, out)


def _deliver(answer: "pd.DataFrame", out: Path | None) -> None:
    from bakeoff.cli.display import show_answer
    from bakeoff.components.params import read_params
    from bakeoff.components.sources.snapshot import source_path
    from bakeoff.components.sources.writer import write_table

    if out is None:
        show_answer(answer)
        return
    params = read_params(Project.find())
    for dataset in params.datasets.values():
        for table in dataset.settings.tables():
            if source_path(table, params.project.root).resolve() == out.resolve():
                raise UserError(f"{out} holds the {table.name} of '{dataset.name}'; name another")
    write_table(answer, out)
    log.info("Wrote %s rows to %s", f"{len(answer):,}", out)
