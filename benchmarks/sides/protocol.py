"""A side of benchmarks/peers.py runs as `python with_NAME.py JOB [NUMBER]`, in the data's folder.

It prints a line after each epoch, until it is stopped or has done. Clocks run only while it
fits or ranks, and so leave out imports and reading.
"""

import json
import re
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

K = 10
MARK = "lap "


class Clocks:
    def __init__(self):
        self.fit = self.rank = 0.0

    @contextmanager
    def fitting(self):
        start = time.perf_counter()
        yield
        self.fit += time.perf_counter() - start

    @contextmanager
    def ranking(self):
        start = time.perf_counter()
        yield
        self.rank = time.perf_counter() - start

    def report(self, items):
        """`items` is each user's list, for the users in order."""
        lap = {"fit": self.fit, "rank": self.rank, "items": np.reshape(items, (-1, K)).tolist()}
        status = Path("/proc/self/status").read_text()  # getrusage would count the parent's too
        lap["peak_mb"] = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
        print(f"\n{MARK}{json.dumps(lap)}", flush=True)


def vectors(n_items):
    """20,000 users' vectors, the items', and 50 items that each user has seen."""
    random = np.random.default_rng(0)
    users, items = (random.standard_normal((n, 64), np.float32) for n in (20_000, n_items))
    return users, items, random.integers(n_items, size=(len(users), 50))


def main(*jobs):
    name, *numbers = sys.argv[1:]
    {job.__name__: job for job in jobs}[name](Clocks(), *map(int, numbers))
