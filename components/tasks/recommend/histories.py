"""Many users' events, oldest first, in flat arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
STRANGER = -1


@dataclass(frozen=True)
class Histories:
    users: Ints  # [histories] the owner's number, or STRANGER
    lengths: Ints  # [histories]
    items: Ints  # [events] positions in the catalogue
    ratings: Floats  # [events] NaN where there is none
    times: Ints  # [events] in nanoseconds, and 0 where there are none
    types: Ints  # [events] positions among the corpus's event types
    wanted: Flags  # [events] is it one to predict?
    seen: Flags  # [events] does it keep its item from being recommended?

    @classmethod
    def plain(cls, users: Ints, lengths: Ints, items: Ints) -> Self:
        """Histories of which nothing is known but the items, all of them seen."""
        zeros, yes = np.zeros(len(items), np.int64), np.ones(len(items), np.bool_)
        return cls(
            users, lengths, items, np.full(len(items), np.nan, np.float32), zeros, zeros, yes, yes
        )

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
    def places(self) -> Ints:
        """[events] how many events of the same history came earlier."""
        return np.arange(len(self.items)) - self.offsets[self.rows]

    @cached_property
    def ages(self) -> Ints:
        """[events] how many events of the same history came later."""
        return self.lengths[self.rows] - 1 - self.places

    @cached_property
    def seen_places(self) -> tuple[Ints, Ints]:
        """Where the seen items lie in an array [histories, items]."""
        return self.rows[self.seen], self.items[self.seen]

    def take(self, rows: Ints, start: Ints | int = 0, stop: Ints | None = None) -> Self:
        """The histories `rows`, each from its event `start` up to its event `stop`."""
        stop = self.lengths[rows] if stop is None else np.minimum(stop, self.lengths[rows])
        lengths = stop - start
        shifts = self.offsets[rows] + start - (lengths.cumsum() - lengths)
        events = np.repeat(shifts, lengths) + np.arange(lengths.sum())
        return self._with(self.users[rows], lengths, events)

    def keep(self, events: Flags) -> Self:
        return self._with(self.users, np.bincount(self.rows[events], minlength=len(self)), events)

    def then(self, later: Self) -> Self:
        """Each history, followed by the same row of `later`."""
        both = (np.concatenate(pair) for pair in zip(self._columns, later._columns, strict=True))
        order = np.concatenate([self.rows, later.rows]).argsort(kind="stable")
        return type(self)(self.users, self.lengths + later.lengths, *(each[order] for each in both))

    @property
    def _columns(self) -> list[NDArray[Any]]:
        return [self.items, self.ratings, self.times, self.types, self.wanted, self.seen]

    def _with(self, users: Ints, lengths: Ints, events: Ints | Flags) -> Self:
        return type(self)(users, lengths, *(column[events] for column in self._columns))

    def batches(self, size: int) -> Iterator[Self]:
        for first in range(0, len(self), size):
            yield self.take(np.arange(first, min(first + size, len(self))))

    def matrix(self, n_items: int, weights: Floats | None = None) -> csr_array:
        """Sparse [histories, items]: 1 where there are events, or the sum of their weights."""
        values = np.ones(len(self.items), np.float32) if weights is None else weights
        matrix = csr_array((values, self.items, self.offsets), (len(self), n_items), copy=True)
        matrix.sum_duplicates()
        return matrix.sign() if weights is None else matrix

    def counts(self, n_items: int) -> Ints:
        """[items] how many events each has."""
        return np.bincount(self.items, minlength=n_items)
