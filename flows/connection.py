"""Decides which Prefect server a project talks to. Prefect reads this once, when it is imported."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

HEADER = "# Written by `bakeoff up` for as long as it runs, so that `prefect` finds its server.\n"


def configure(project: Project) -> None:
    os.chdir(project.root)  # the flow finds its project there, and Prefect its prefect.toml
    os.environ.setdefault("PREFECT_HOME", str(project.local("prefect")))
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with suppress(Timeout), _lock(project):
        _withdraw(project)  # left by a `bakeoff up` that was killed


def chosen_api(project: Project) -> str | None:
    """The server in the environment, or in a prefect.toml: the user's or that of `bakeoff up`."""
    file = project.root / "prefect.toml"
    try:
        written = (
            tomllib.loads(file.read_text()).get("api", {}).get("url") if file.exists() else None
        )
    except ValueError as error:
        raise UserError(f"prefect.toml cannot be read: {error}") from None
    return os.environ.get("PREFECT_API_URL") or written


@contextmanager
def announced(project: Project, api_url: str) -> Iterator[bool]:
    """Point the project's folder at a server. Yield False if the user has a prefect.toml."""
    file = project.root / "prefect.toml"
    try:
        held = _lock(project).acquire()
    except Timeout:
        raise UserError("`bakeoff up` is already running for this project") from None
    with held:
        if ours := not file.exists():
            file.write_text(
                f'{HEADER}api.url = "{api_url}"\n'
                "server.analytics_enabled = false\n"
                "cloud.enable_orchestration_telemetry = false\n"
            )
        try:
            yield ours
        finally:
            _withdraw(project)


def _lock(project: Project) -> FileLock:
    return FileLock(project.local("up.lock"), timeout=0)


def _withdraw(project: Project) -> None:
    file = project.root / "prefect.toml"
    if file.exists() and file.read_text(errors="replace").startswith(HEADER):
        file.unlink()
