"""Child processes that end when we do, with all that they started."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bakeoff.components import tether
from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

START_SECONDS = 180


@dataclass(frozen=True)
class Service:
    name: str
    process: psutil.Popen
    log: Path

    def check(self) -> None:
        if self.process.poll() is not None:
            tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-10:])
            raise UserError(f"{self.name} has stopped. The end of {self.log}:\n{tail}")

    def wait_until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            self.check()
            if time.monotonic() > deadline:
                raise UserError(f"{self.name} did not start in {START_SECONDS} s. See {self.log}.")
            time.sleep(0.2)


@contextmanager
def started(
    project: Project, name: str, module: tuple[str, ...], environment: dict[str, str]
) -> Iterator[Service]:
    log = project.local(f"{name}.log")
    with log.open("wb") as output:
        # In a session of its own, so that Ctrl-C reaches only us, and we stop them in order.
        process = psutil.Popen(
            [sys.executable, "-P", "-m", tether.__name__, *module],
            cwd=project.root,
            env=environment | {tether.OWNER: str(os.getpid())},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield Service(name, process, log)
    finally:
        stop(process)
        process.wait()


def stop(process: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        tether.end([process, *process.children(recursive=True)])
