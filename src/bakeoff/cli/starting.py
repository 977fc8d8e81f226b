"""The command that makes a project."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bakeoff.components.errors import UserError


def init(
    folder: Annotated[Path, Argument(help="Where the project goes, or a project to add to.")],
    example: Annotated[str | None, Option(help="movies, strikes, digits or pink-line.")] = None,
    task: Annotated[
        str | None, Option(help="recommend, rate, complete, classify or profile.")
    ] = None,
    data: Annotated[
        str | None, Option(help="A file, a folder, a quoted pattern, a URL, or a database.")
    ] = None,
    query: Annotated[str | None, Option(help="The SELECT to run, if --data is a database.")] = None,
    items: Annotated[str | None, Option(help="A table of items.")] = None,
    images: Annotated[str | None, Option(help="A folder of pictures.")] = None,
    users: Annotated[str | None, Option(help="A table of users.")] = None,
    stations: Annotated[str | None, Option(help="A table of them in order, or a GTFS zip.")] = None,
    column: Annotated[list[str] | None, Option(help="Settle a role, as in user=buyer.")] = None,
    name: Annotated[str | None, Option(help="The dataset's; by default, the folder's.")] = None,
) -> None:
    """Make a project, or add a dataset to one, from an example or from your own data."""
    from bakeoff.components.sources.addresses import QUERY
    from bakeoff.scaffold.entries import example_entries, name_from, proposed_entries
    from bakeoff.scaffold.project import is_project, write_entries

    if query and not QUERY.fullmatch(data := f"{data} {query.strip()}"):
        raise UserError("--query takes a SELECT, with --data as a URL such as sqlite:///shop.db")
    options = {"data": data, "items": items, "images": images, "users": users, "stations": stations}
    sources = {role: source for role, source in options.items() if source}
    if example and not any([task, sources, column, name]):
        entries = example_entries(example)
    elif task and data and not example:
        if not all("=" in pair for pair in column or []):
            raise UserError("--column takes ROLE=NAME, such as user=buyer")
        columns = dict(pair.split("=", 1) for pair in column or [])
        stem = Path(data).name.partition(".")[0] if is_project(folder) else folder.resolve().name
        entries = proposed_entries(folder, name or name_from(stem, task), task, sources, columns)
    else:
        raise UserError("give either --example NAME alone, or --task TASK and --data FILE")
    print(f"In {folder / 'params.yaml'}:\n\n{write_entries(folder, entries)}")
    print(f"Next:\n  cd {shlex.quote(str(folder))}\n  bakeoff run")
