"""Finds, for each cell, the nearest given cells above and below it in its column."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from bakeoff.components.tasks.complete.codebook import HOLE


@dataclass(frozen=True)
class Neighbours:
    """Each is [..., rows, fields, 2]: above, and then below."""

    codes: Tensor  # HOLE where there is none
    nearness: Tensor  # 1 over the distance in rows, or 0

    @classmethod
    def of(cls, codes: Tensor) -> Self:
        """[..., rows, fields]"""
        both = torch.stack([codes, codes.flip(-2)]).mT.contiguous()
        places = torch.arange(both.shape[-1], device=codes.device)
        latest = torch.where(both == HOLE, -1, places).cummax(-1).values
        earlier = functional.pad(latest, (1, -1), value=-1)
        found = earlier >= 0

        def paired(each: Tensor) -> Tensor:
            return torch.stack([each[0].mT, each[1].flip(-1).mT], dim=-1)

        values = both.gather(-1, earlier.clamp(min=0)).where(found, HOLE)
        return cls(paired(values), paired(found / (places - earlier)))

    def cut(self, window: int) -> Self:
        """[rows, ...] -> [windows, window, ...]"""
        return type(self)(
            *(each.unflatten(0, (-1, window)) for each in (self.codes, self.nearness))
        )

    def flat(self) -> Self:
        return type(self)(self.codes.flatten(0, 1), self.nearness.flatten(0, 1))

    def take(self, rows: Tensor) -> Self:
        return type(self)(self.codes[rows], self.nearness[rows])

    def likeness(self, codes: Tensor) -> Tensor:
        """[..., rows, 5 * fields] how near they are, and which of the three cells are alike."""
        three = torch.cat([self.codes, codes[..., None]], -1)
        alike = (three == three.roll(1, -1)) & (three != HOLE)
        return torch.cat([self.nearness, alike], -1).flatten(-2)
