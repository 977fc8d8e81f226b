"""Decides which Prefect server a project talks to. Prefect reads this once, when it is imported."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

HEADER = "# Written by `bakeoff up` for as long as it runs, so that `prefect` finds its server.\n"
DEFAULTS = {
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}


def configure(project: Project) -> None:
    """Use PREFECT_API_URL, else the server of `bakeoff up`, else a temporary one."""
    os.chdir(project.root)  # the flow finds its project there, and Prefect its prefect.toml
    os.environ.setdefault("PREFECT_HOME", str(project.local("prefect")))
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    try:
        with _lock(project):
            _withdraw(project)  # left by a `bakeoff up` that was killed
    except Timeout:
        pass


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
