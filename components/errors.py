"""The one exception that is shown to people as a message and not as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

MAX_CHOICES = 20


class UserError(Exception):
    """A mistake in the user's data, settings or request. The message names the cause."""

    status = 2  # that the command exits with


class PassingError(UserError):
    """A fault at a source that may be gone in a moment, and is worth another try."""

    status = 75


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Say that `name` is not among `choices`, and point to the nearest one."""
    known = list(choices)
    if nearest := get_close_matches(name, known, n=1):
        return f"unknown {what} '{name}'; did you mean '{nearest[0]}'?"
    shown = ", ".join(known[:MAX_CHOICES]) + (", ..." if len(known) > MAX_CHOICES else "")
    return f"unknown {what} '{name}'; the choices are: {shown}"
