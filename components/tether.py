"""Ends this process when the one that started it is gone, even if that was killed outright.

`python -m bakeoff.components.tether MODULE ...` runs a module under that rule.
"""

import os
import runpy
import sys
import threading
import time
from contextlib import suppress

import psutil

OWNER = "BAKEOFF_OWNER"  # in the environment: the id of the process that all of this works for
SECONDS = 0.5
GRACE_SECONDS = 10


def tether(*others: psutil.Process) -> None:
    try:
        owners = [
            *others,
            *([psutil.Process(int(os.environ[OWNER]))] if OWNER in os.environ else []),
        ]
    except psutil.NoSuchProcess:
        sys.exit("the run that this was part of has ended")

    def watch() -> None:
        while all(map(is_alive, owners)):
            time.sleep(SECONDS)
        end(psutil.Process().children(recursive=True))
        end([psutil.Process()])

    threading.Thread(target=watch, daemon=True).start()


def end(family: list[psutil.Process]) -> None:
    """Ask, and then kill: Prefect goes on trying to tell a server that has gone of its end."""
    for way in psutil.Process.terminate, psutil.Process.kill:
        for member in family:
            with suppress(psutil.NoSuchProcess):
                way(member)
        deadline = time.monotonic() + GRACE_SECONDS
        while (family := list(filter(is_alive, family))) and time.monotonic() < deadline:
            time.sleep(0.05)


def is_alive(process: psutil.Process) -> bool:
    """An orphan that has ended may wait a long time to be reaped."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    tether()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
