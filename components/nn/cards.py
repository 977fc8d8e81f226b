"""Gives each fit a GPU to itself, so that fits side by side cannot exhaust one's memory."""

import getpass
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from tempfile import gettempdir

import torch
from filelock import FileLock, Timeout

log = logging.getLogger(__name__)
PAUSE_SECONDS = 0.2


@contextmanager
def own_card() -> Iterator[None]:
    """Make a card that no other fit of this user's holds the current one, and leave it so."""
    cards = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    stem = Path(gettempdir(), f"bakeoff-{getpass.getuser()}")
    with first_free([Path(f"{stem}-{card.uuid}.lock") for card in cards]) as number:
        torch.cuda.set_device(number)
        try:
            yield
        finally:
            torch.cuda.empty_cache()


@contextmanager
def first_free(files: Sequence[Path]) -> Iterator[int]:
    """Wait to hold one of the locks. The system frees those of a process that dies."""
    locks = [FileLock(file, blocking=False) for file in files]
    for tries, (number, lock) in enumerate(cycle(enumerate(locks))):
        with suppress(Timeout):
            lock.acquire()
        if lock.is_locked:
            try:
                yield number
            finally:
                lock.release()
            return
        if tries == len(locks):
            log.info("waiting for a free GPU")
        time.sleep(PAUSE_SECONDS)
