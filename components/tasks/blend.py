"""A weighted mix of a few of a dataset's other models, chosen on validation rows."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.model import D, Model, ModelSettings

FOLDS = 5
ROUNDS = 8
Shares = NDArray[np.float32]
M = TypeVar("M", bound=Model[Any, Any])


class BlendSettings(ModelSettings):
    of: list[str] | None = Field(None, min_length=2)  # the candidates; by default, all the others
    size: int = Field(3, ge=2)  # at most this many members


@dataclass(frozen=True)
class Tasting:
    """Tries a mix quickly: `gains` says how well it does for each of `users`. More is better."""

    users: NDArray[np.int64]
    gains: Callable[[Shares], NDArray[np.float64]]


class Blend(Model[BlendSettings, D], Generic[D, M]):
    """Its weights are shares [folds, members]. A user gets the row of their fold."""

    Settings = BlendSettings
    members: Sequence[M]

    def fit(self, trial: Trial) -> None:
        raise TypeError("a blend is made of models that are already fitted: see `mixed`")

    @classmethod
    def mixed(cls, settings: BlendSettings, members: Sequence[M], shares: Shares) -> Self:
        blend = cls(settings, members[0].data)
        blend.members, blend.weights = members, {"shares": np.atleast_2d(shares)}
        return blend

    @classmethod
    @abstractmethod
    def tasting(cls, candidates: Sequence[M], features: Any) -> Tasting: ...

    def parts(self, users: NDArray[np.int64]) -> Iterator[tuple[M, Shares]]:
        """Each member that counts, with its share for each of `users`."""
        shares = self.weights["shares"]
        for member, column in zip(self.members, shares.T, strict=True):
            if column.any():
                yield member, column[users % len(shares)]


def choose_shares(tasting: Tasting, candidates: int, size: int) -> tuple[Shares, Shares]:
    """The shares [candidates] that all users choose, and the cross-fitted ones [folds, candidates].

    A fold's row is chosen by the users of the other folds, so its score cannot flatter the blend.
    """

    @cache
    def gains(picks: tuple[int, ...]) -> NDArray[np.float64]:
        return tasting.gains(shares_of(picks))

    def shares_of(picks: tuple[int, ...]) -> Shares:
        return (np.bincount(picks, minlength=candidates) / len(picks)).astype(np.float32)

    def choose(judges: NDArray[np.bool_]) -> Shares:
        """Add, again and again, the candidate that helps most (Caruana et al., 2004)."""

        def total(picks: tuple[int, ...]) -> float:
            return float(gains(picks)[judges].sum())

        mixes: list[tuple[int, ...]] = [()]
        for _ in range(ROUNDS):
            tried = (tuple(sorted((*mixes[-1], pick))) for pick in range(candidates))
            mixes.append(max((mix for mix in tried if len(set(mix)) <= size), key=total))
        return shares_of(max(mixes[1:], key=total))

    folds = tasting.users % FOLDS
    return choose(folds >= 0), np.stack([choose(folds != fold) for fold in range(FOLDS)])
