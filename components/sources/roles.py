"""Finds which column of a user's file plays which role."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.sources.reader import find_header, header_key

DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d\b"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d\d|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
)


def first_header(headers: Iterable[str], names: Sequence[str]) -> str | None:
    """The header that matches the earliest of `names`."""
    keys = {header_key(header): header for header in headers}
    return next((keys[key] for key in map(header_key, names) if key in keys), None)


def choose_header(
    role: str, usual: Sequence[str], headers: list[str], file: Path, chosen: Mapping[str, str]
) -> str:
    if role in chosen:
        return find_header(chosen[role], headers, str(file))
    if header := first_header(headers, usual):
        return header
    raise undecided(role, headers, file)


def undecided(role: str, candidates: list[str], file: Path) -> UserError:
    return UserError(
        f"{file}: which column is the {role}? It could be: {', '.join(candidates)}. "
        f"Say which with --column {role}=NAME."
    )


def refuse_other_roles(chosen: Iterable[str], roles: list[str]) -> None:
    for role in chosen:
        if role not in roles:
            raise UserError(unknown("role", role, roles) if roles else "--column does not apply")
