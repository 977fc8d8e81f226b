"""Measures the time and peak memory of a block, on any operating system."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

SAMPLE_SECONDS = 0.02


@dataclass
class Usage:
    seconds: float = 0
    peak_memory_mb: float = 0  # resident, of the whole process


@contextmanager
def metered() -> Iterator[Usage]:
    usage, process, done = Usage(), psutil.Process(), threading.Event()

    def sample() -> None:
        usage.peak_memory_mb = max(usage.peak_memory_mb, process.memory_info().rss / 1e6)

    def watch() -> None:
        while not done.wait(SAMPLE_SECONDS):
            sample()

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        yield usage
    finally:
        usage.seconds = time.perf_counter() - start
        done.set()
        watcher.join()
        sample()
