"""The commands that answer from a champion."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import bakeoff
from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)
Dataset = Annotated[str | None, Option(help="Needed only where several fit.")]
Model = Annotated[str | None, Option(help="Answer from this entry or kind, not the champion.")]
Out = Annotated[Path | None, Option(help="Write a .csv, .parquet, .xlsx or .jsonl file.")]
K = Annotated[int, Option("-k", min=1, help="How many items each.")]
Allow = Annotated[Path | None, Option(help="A table of the only items that may be given.")]
Deny = Annotated[Path | None, Option(help="A table of items that may not be given.")]
Where = Annotated[list[str] | None, Option(help="Such as genres=Comedy or 'year>=2000'.")]
Cap = Annotated[list[str] | None, Option(help="The most from one category, such as genres=2.")]
Columns = Annotated[list[str] | None, Option("--column", help="An item column to include.")]


def recommend(
    context: Context,
    user: Annotated[list[str] | None, Option(metavar="ID", help="A user; can be repeated.")] = None,
    users: Annotated[Path | None, Option(help="A table of users.")] = None,
    history: Annotated[
        list[str] | None, Option(metavar="ID...", help="A new user's items, oldest first.")
    ] = None,
    everyone: Annotated[bool, Option("--all", help="Every known user.")] = False,
    k: K = 10,
    allow: Allow = None,
    deny: Deny = None,
    where: Where = None,
    cap: Cap = None,
    exclude: Annotated[Path | None, Option(help="A table of user and item pairs to avoid.")] = None,
    include_seen: Annotated[bool, Option("--include-seen", help="Keep seen items in.")] = False,
    columns: Columns = None,
    explain: Annotated[bool, Option("--explain", help="Name the past items behind each.")] = False,
    dataset: Dataset = None,
    model: Model = None,
    out: Out = None,
) -> None:
    """Recommend items that a user has not seen."""
    if sum(map(bool, [user, users, history, everyone])) != 1:
        raise UserError("give one of --user ID, --users FILE, --history ID... and --all")
    if context.args and len(history or []) != 1:
        raise UserError(f"unexpected '{context.args[0]}': only one --history takes several ids")
    history = [*history, *context.args] if history else None
    query = _Query("recommend", dataset, out)
    request = query.read(users, "user").drop_duplicates() if users else user
    options = query.filters(allow, deny, where, cap, columns)
    options["exclude"] = query.read(exclude, "user", "item") if exclude else None
    answers = query.load(model)
    answer = answers.recommend(
        request, history=history, k=k, include_seen=include_seen, explain=explain, **options
    )
    if strangers := answer["user"][answer["basis"] == "popular"].nunique():
        log.warning(
            "Nothing is known of %d of those asked for: they get what is popular.", strangers
        )
    if answer.empty or answer.groupby("user")["rank"].max().min() < k:
        log.warning("Fewer than %d items are eligible for some.", k)
    query.deliver(answer)


def similar(
    items: Annotated[list[str], Argument(metavar="ITEM...")],
    k: K = 10,
    allow: Allow = None,
    deny: Deny = None,
    where: Where = None,
    cap: Cap = None,
    columns: Columns = None,
    dataset: Dataset = None,
    model: Model = None,
    out: Out = None,
) -> None:
    """List the items most like an item."""
    query = _Query("recommend", dataset, out)
    options = query.filters(allow, deny, where, cap, columns)
    query.deliver(query.load(model).similar(items, k=k, **options))


def rate(
    pairs: Annotated[Path, Argument(help="A table with the columns user and item.")],
    dataset: Dataset = None,
    model: Model = None,
    out: Out = None,
) -> None:
    """Predict the rating that each user would give each item."""
    query = _Query("rate", dataset, out)
    request = query.read(pairs, "user", "item")
    answer = query.load(model).rate(request)
    if strangers := (answer["basis"] != "pair").sum():
        log.warning("%d of the pairs have an unknown user or item: see `basis`.", strangers)
    query.deliver(answer)


class _Query:
    """One command's dataset, input files and output."""

    def __init__(self, task: str, dataset: str | None, out: Path | None) -> None:
        from bakeoff.components.params import read_params
        from bakeoff.components.sources.snapshot import source_path

        params = read_params(Project.find())
        self.dataset, self.out = params.dataset(dataset, task), out
        for each in params.datasets.values():
            for table in each.settings.tables():
                self._protect(source_path(table, params.project))

    def load(self, model: str | None) -> Any:
        return bakeoff.load(self.dataset.name, model=model)

    def read(self, file: Path, *roles: str) -> "pd.DataFrame":
        from bakeoff.components.tasks.recommend.roles import read_ids

        self._protect(file)
        own = {column.name: column.header for column in self.dataset.settings.tables()[0].columns}
        return read_ids(file, {role: own[role] for role in roles})

    def filters(
        self,
        allow: Path | None,
        deny: Path | None,
        where: list[str] | None,
        cap: list[str] | None,
        columns: list[str] | None,
    ) -> dict[str, Any]:
        if cap and len(cap) > 1:
            raise UserError("only one --cap can be given")
        options = {"where": where, "cap": cap and cap[0], "columns": columns}
        lists = {"allow": allow, "deny": deny}.items()
        return options | {name: self.read(file, "item") for name, file in lists if file}

    def deliver(self, answer: "pd.DataFrame") -> None:
        from bakeoff.cli.display import show_answer
        from bakeoff.components.sources.writer import write_table

        if self.out is None:
            show_answer(answer)
        else:
            write_table(answer, self.out)
            log.info("Wrote %s rows to %s", f"{len(answer):,}", self.out)

    def _protect(self, file: Path) -> None:
        if self.out and self.out.resolve() == file.resolve():
            raise UserError(f"{self.out} is one of the inputs; give --out another name")
