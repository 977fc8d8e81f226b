"""Ends this process when the one that started it is gone, even if that was killed outright.

`python -m bakeoff.components.tether MODULE ...` runs a module under that rule.
"""

import os
import runpy
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil

OWNER = "BAKEOFF_OWNER"  # in the environment: the id of the process that all of this works for
SECONDS = 0.5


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
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.terminate()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def is_alive(process: psutil.Process) -> bool:
    """An orphan that has ended may wait a long time to be reaped."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    tether()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
