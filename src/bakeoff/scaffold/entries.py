"""A dataset and its models: an example's, or those proposed for the user's files."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.params import NAME, NAME_RULE
from bakeoff.components.sources.addresses import QUERY, is_remote, refuse_secrets
from bakeoff.components.sources.reader import header_key, read_table
from bakeoff.components.sources.snapshot import SQLITE, copy_tables, source_path
from bakeoff.components.tasks import find_task
from bakeoff.components.tasks.task import Inputs

log = logging.getLogger(__name__)
TEMPLATES = Path(__file__).parents[1] / "templates"
COMMENTS = {
    "predict": "the types that count as answers; the others only inform",
    "key": "overlapping exports repeat rows, and this tells them",
    "wide": "a column of ratings for each item",
    "missing": "what marks a hole",
    "literal": "real values, though they look like marks of a hole",
    "size": "pictures are stretched to this square",
    "by": "user, last, date or random",
    "tolerate": "percent of rows that may be faulty; they are left out, and counted",
    "label": "what to predict",
}
DATABASE = re.compile(r"(sqlite|postgresql|mysql|mariadb|mssql|oracle)[\w+]*://")
KEY = re.compile(r"(^|[\W_])(?i:id|uuid|key)$|[a-z](Id|ID|Key)$")
Entries = dict[str, dict[str, Any]]  # `datasets` and `models`


def example_entries(example: str) -> Entries:
    """The example's part of the params.yaml that bakeoff's own repository runs."""
    params = YAML().load(TEMPLATES / "examples.yaml")
    if example not in params["datasets"]:
        raise UserError(unknown("example", example, params["datasets"]))
    datasets = {name: each for name, each in params["datasets"].items() if name.startswith(example)}
    models = {name: each for name, each in params["models"].items() if each["dataset"] in datasets}
    return {"datasets": datasets, "models": models}


def name_from(*stems: str) -> str:
    names = (re.sub(r"[^\w-]+", "-", stem, flags=re.ASCII).strip("-_")[:40] for stem in stems)
    return next(filter(NAME.fullmatch, names), "data")


def proposed_entries(
    folder: Path, name: str, task: str, sources: Mapping[str, str], columns: Mapping[str, str]
) -> Entries:
    """`sources` has what was given for `data`, and for any of the other options of `Inputs`."""
    proposer = find_task(task).proposal
    if not NAME.fullmatch(name):
        raise UserError(f"'{name}' cannot be a name: {NAME_RULE}")
    with TemporaryDirectory() as scratch:
        local = {
            role: _local(source, role, task, Path(scratch, role))
            for role, source in sources.items()
        }
        given = {path: sources[role] for role, path in local.items()}
        try:
            proposal = proposer.propose(
                Inputs(**local, columns=columns),
                lambda path: _spelled(given.get(path, str(path)), folder.resolve()),
            )
        except UserError as error:
            message = str(error)
            for path, source in given.items():
                message = message.replace(str(path), source)
            raise UserError(message) from None
        exports = proposal.settings.get("events") or proposal.settings.get("records")
        several = len(list(Path(scratch).glob("data/files/*"))) > 1
        if exports and several and not exports.get("wide") and (key := _key(local["data"])):
            exports["key"] = key
        elif exports and several:
            log.warning(
                "If these files can overlap, set `key` to the columns that tell rows apart."
            )
    models = {
        f"{name}-{kind}": CommentedMap(dataset=name, kind=kind, **more)
        for kind, more in proposal.models.items()
    }
    for model in models.values():
        model.fa.set_flow_style()
    return {"datasets": {name: _commented({"task": task, **proposal.settings})}, "models": models}


def _local(source: str, role: str, task: str, scratch: Path) -> Path:
    """One file, or a folder of pictures, that a proposal can look at."""
    refuse_secrets(source)
    path = Path(source).expanduser()
    if not QUERY.fullmatch(source) and (
        DATABASE.match(source) or path.suffix in (".db", ".sqlite")
    ):
        raise UserError(
            "for a database, give its URL, such as sqlite:///shop.db, and --query SELECT..."
        )
    if not is_remote(source):
        if path.is_file() or (path.is_dir() and (role == "images" or task == "classify")):
            return path
        if role == "images":
            raise UserError(f"{source}: there is no such folder")
    copy_tables(source, Path.cwd(), scratch / "files", scratch)
    first, *others = sorted((scratch / "files").iterdir())
    if not others:
        return first
    tables = [
        read_table(file, f"{source}: {file.name}", may_be_empty=True) for file in (first, *others)
    ]
    spellings = {header_key(header): header for table in tables for header in table.columns}
    alike = (table.rename(columns=lambda header: spellings[header_key(header)]) for table in tables)
    pd.concat(alike).to_parquet(scratch / "all.parquet", index=False)
    return scratch / "all.parquet"


def _spelled(source: str, root: Path) -> str:
    """As params.yaml needs it: relative to the project if it is inside, and else absolute."""
    query = QUERY.fullmatch(source)
    if is_remote(source) and not (query and source.startswith(SQLITE)):
        return source
    path = source_path(source, Path.cwd())
    path = path.parent.resolve() / path.name  # a link such as latest.csv stays a link
    spelled = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    return f"{SQLITE}{spelled} {query[2]}" if query else spelled


def _key(file: Path) -> list[str]:
    """A column of ids in which two rows agree only if they are the same row."""
    table = read_table(file).drop_duplicates()
    named = (header for header in table.columns if KEY.search(header))
    return [header for header in named if table[header].is_unique][:1]


def _commented(value: Any) -> Any:
    if isinstance(value, list):
        listed = CommentedSeq(value)
        listed.fa.set_flow_style()
        return listed
    if not isinstance(value, dict):
        return value
    mapping = CommentedMap({key: _commented(each) for key, each in value.items()})
    for key in [key for key in mapping if key in COMMENTS]:
        mapping.yaml_add_eol_comment(COMMENTS[key], key, column=0)
    return mapping
