"""The commands that tell a tourist's type, and plan their day."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Context, Option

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

log = logging.getLogger(__name__)
SHOWN = [
    "route",
    "stop",
    "place",
    "title",
    "category",
    "arrive",
    "depart",
    "enjoyment",
    "directions",
]


def profile(
    context: Context,
    user: User = None,
    users: Users = None,
    history: History = None,
    everyone: Everyone = False,
    dataset: Dataset = None,
    model: Model = None,
    out: Out = None,
) -> None:
    """Tell what type of tourist someone is."""
    exactly_one(user, users, history, everyone)
    history, query = whole_history(history, context), Query("profile", dataset, out)
    request = query.read(users, "user") if users else user
    answer = query.load(model).profile(request, history=history)
    if strangers := (answer["basis"] == "nothing").sum():
        log.warning("Nothing is known of %d of those asked for: see `basis`.", strangers)
    query.deliver(answer)


def route(
    context: Context,
    start: Annotated[str, Option(metavar="ID", help="A place or station, by id or name.")],
    end: Annotated[str | None, Option(metavar="ID", help="By default, the last stop.")] = None,
    user: Annotated[str | None, Option(metavar="ID", help="Plan for this tourist.")] = None,
    history: History = None,
    types: Annotated[
        list[str] | None, Option("--type", metavar="NAME", help="A category; can be repeated.")
    ] = None,
    at: Annotated[str, Option(metavar="TIME", help="When the day starts.")] = "9:00",
    budget: Annotated[str | None, Option(metavar="TIME", help="Such as 6h or 90m.")] = None,
    stops: Annotated[
        int | None, Option(min=1, help="Places, with any at the start or end.")
    ] = None,
    must: Annotated[list[str] | None, Option(metavar="ID", help="A place to include.")] = None,
    avoid: Annotated[list[str] | None, Option(metavar="ID", help="A place to leave out.")] = None,
    alternatives: Annotated[int, Option(min=1, help="How many different routes.")] = 1,
    include_seen: Annotated[bool, Option("--include-seen", help="Allow visited places.")] = False,
    dataset: Dataset = None,
    model: Model = None,
    out: Annotated[Path | None, Option(help="Write a table, a .geojson or an .html page.")] = None,
) -> None:
    """Plan the day with the most predicted enjoyment."""
    from bakeoff.components.sources.writer import write_text

    history, query = whole_history(history, context), Query("route", dataset, out)
    answers = query.load(model)
    places = {"start": start, "end": end, "types": types, "must": must, "avoid": avoid}
    limits = {"at": at, "budget": budget, "stops": stops, "alternatives": alternatives}
    routes = answers.route(user, history=history, include_seen=include_seen, **places, **limits)
    if out and out.suffix.lower() == ".geojson":
        write_text(json.dumps(answers.geojson(routes), ensure_ascii=False), out)
        log.info("Wrote %s", out)
    elif out and out.suffix.lower() in (".html", ".htm"):
        write_text(answers.page(routes), out)
        print(out.resolve().as_uri())
    else:
        query.deliver(routes if out else routes[SHOWN[alternatives == 1 :]])
