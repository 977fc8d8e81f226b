"""The commands that recommend and rate items."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

from bakeoff.cli.query import (
    Dataset,
    Everyone,
    History,
    Model,
    Out,
    Query,
    User,
    Users,
    exactly_one,
    whole_history,
)
from bakeoff.components.errors import UserError

log = logging.getLogger(__name__)
K = Annotated[int, Option("-k", min=1, help="How many items each.")]
Allow = Annotated[Path | None, Option(help="A table of the only items that may be given.")]
Deny = Annotated[Path | None, Option(help="A table of items that may not be given.")]
Where = Annotated[list[str] | None, Option(help="Such as genres=Comedy or 'year>=2000'.")]
Cap = Annotated[list[str] | None, Option(help="The most from one category, such as genres=2.")]
Columns = Annotated[list[str] | None, Option("--column", help="An item column to include.")]


def recommend(
    context: Context,
    user: User = None,
    users: Users = None,
    history: History = None,
    everyone: Everyone = False,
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
    exactly_one(user, users, history, everyone)
    history = whole_history(history, context)
    query = Query("recommend", dataset, out)
    request = query.read(users, "user").drop_duplicates() if users else user
    options = _filters(query, allow, deny, where, cap, columns)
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
    query = Query("recommend", dataset, out)
    options = _filters(query, allow, deny, where, cap, columns)
    query.deliver(query.load(model).similar(items, k=k, **options))


def rate(
    pairs: Annotated[Path, Argument(help="A table with the columns user and item.")],
    dataset: Dataset = None,
    model: Model = None,
    out: Out = None,
) -> None:
    """Predict the rating that each user would give each item."""
    query = Query("rate", dataset, out)
    request = query.read(pairs, "user", "item")
    answer = query.load(model).rate(request)
    if strangers := (answer["basis"] != "pair").sum():
        log.warning("%d of the pairs have an unknown user or item: see `basis`.", strangers)
    query.deliver(answer)


def _filters(
    query: Query,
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
    return options | {name: query.read(file, "item") for name, file in lists if file}
