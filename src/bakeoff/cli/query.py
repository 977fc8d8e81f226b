"""What the commands that answer from a champion share: their dataset, inputs and output."""

import logging
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

import bakeoff
from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)
Dataset = Annotated[str | None, Option(help="Needed only where several fit.")]
Model = Annotated[str | None, Option(help="Answer from this entry or kind, not the champion.")]
Out = Annotated[Path | None, Option(help="Write a .csv, .tsv, .parquet, .xlsx or .jsonl file.")]
User = Annotated[list[str] | None, Option(metavar="ID", help="A user; can be repeated.")]
Users = Annotated[Path | None, Option(help="A table of users.")]
Everyone = Annotated[bool, Option("--all", help="Every known user.")]
History = Annotated[
    list[str] | None, Option(metavar="ID...", help="A new user's items, oldest first.")
]


def exactly_one(*ways_to_say_who: object) -> None:
    if sum(map(bool, ways_to_say_who)) != 1:
        raise UserError("give one of --user ID, --users FILE, --history ID... and --all")


def whole_history(history: list[str] | None, context: Context) -> list[str] | None:
    """`--history A B C` leaves B and C among the command's extra arguments."""
    if context.args and len(history or []) != 1:
        raise UserError(f"unexpected '{context.args[0]}': only one --history takes several ids")
    return [*history, *context.args] if history else None


class Query:
    def __init__(self, verb: str, dataset: str | None, *outputs: Path | None) -> None:
        from bakeoff.components.params import read_params
        from bakeoff.components.sources.schema import Pictures
        from bakeoff.components.sources.snapshot import source_path

        params = read_params(Project.find())
        self.project, self.outputs = params.project, outputs
        self.dataset = params.dataset(dataset, verb)
        for each in params.datasets.values():
            for table in each.settings.tables():
                self.protect(
                    source_path(table.source, params.project.root), not isinstance(table, Pictures)
                )

    def load(self, model: str | None) -> Any:
        if note := self.dataset.settings.note:
            log.info("%s", note)
        return bakeoff.load(self.dataset.name, model=model)

    def read(self, file: Path, *roles: str) -> "pd.DataFrame":
        from bakeoff.components.tasks.recommend.roles import read_ids

        self.protect(file)
        own = {column.name: column.header for column in self.dataset.settings.tables()[0].columns}
        return read_ids(file, {role: own[role] for role in roles})

    def deliver(self, answer: "pd.DataFrame") -> None:
        from bakeoff.cli.display import show_answer
        from bakeoff.components.sources.writer import write_table

        if out := self.outputs[0]:
            write_table(answer, out)
            log.info("Wrote %s rows to %s", f"{len(answer):,}", out)
        else:
            show_answer(answer)

    def protect(self, source: Path, tables: bool = False) -> None:
        """No output may replace an input, or join a folder or pattern of them."""
        for out in filter(None, self.outputs):
            if out.resolve() == source.resolve() or fnmatch(str(out.resolve()), str(source)):
                raise UserError(f"{out} is one of the inputs; give the output another name")
            if tables and out.resolve().is_relative_to(source.resolve()):
                raise UserError(f"{out} would be read as data by the next run; put it elsewhere")
