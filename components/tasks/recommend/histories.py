"""Many users' events, oldest first, in flat arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
STRANGER = -1


@dataclass(frozen=True)
class Histories:
    users: Ints  # [histories] the owner's number, or STRANGER
    lengths: Ints  # [histories]
    items: Ints  # [events] positions in the catalogue
    ratings: Floats  # [events] NaN where there is none

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def offsets(self) -> Ints:
        """[histories + 1] where each history starts, and where the last one ends."""
        return np.concatenate([[0], self.lengths.cumsum()])

    @cached_property
    def rows(self) -> Ints:
        """[events] the history that each event is in."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def ages(self) -> Ints:
        """[events] how many events of the same history came later."""
        return self.offsets[1:][self.rows] - 1 - np.arange(len(self.items))

    def take(self, rows: Ints, start: Ints | int = 0, stop: Ints | None = None) -> Self:
        """The histories `rows`, each from its event `start` up to its event `stop`."""
        stop = self.lengths[rows] if stop is None else np.minimum(stop, self.lengths[rows])
        lengths = stop - start
        shifts = self.offsets[rows] + start - (lengths.cumsum() - lengths)
        events = np.repeat(shifts, lengths) + np.arange(lengths.sum())
        return type(self)(self.users[rows], lengths, self.items[events], self.ratings[events])

    def keep(self, events: NDArray[np.bool_]) -> Self:
        lengths = np.bincount(self.rows[events], minlength=len(self))
        return type(self)(self.users, lengths, self.items[events], self.ratings[events])

    def batches(self, size: int) -> Iterator[Self]:
        for first in range(0, len(self), size):
            yield self.take(np.arange(first, min(first + size, len(self))))

    def matrix(self, n_items: int, weights: Floats | None = None) -> csr_array:
        """Sparse [histories, items], holding 1 or the event's weight."""
        values = np.ones(len(self.items), np.float32) if weights is None else weights
        # A copy, because scipy sorts each row's items in place.
        return csr_array((values, self.items, self.offsets), (len(self), n_items), copy=True)

    def counts(self, n_items: int) -> Ints:
        """[items] in how many histories each item is."""
        return np.bincount(self.items, minlength=n_items)
