"""The two ends of every completing network: from cells to a vector a record, and back."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.tasks.complete.codebook import HOLE, Codebook

FEW_VALUES = 32  # the transitions of a field with more would only be memorised
TRANSITION_SCALE = 2
BLUR = 0.04  # of a number's bands: neighbouring ones share what is learned of them


class _Blur(nn.Module):
    """Smooths the rows of a table that stand for the bands of a number."""

    bands: Tensor
    matrix: Tensor

    def __init__(self, book: Codebook, starts: list[int]) -> None:
        super().__init__()
        bands: list[int] = []
        blocks = [torch.empty(0, 0)]
        for field, start in zip(book.fields, starts, strict=True):
            if field.kind == "number" and field.size:
                places = torch.arange(field.size) / field.size
                kernel = torch.exp(-(places[:, None] - places).abs() / BLUR)
                blocks.append(functional.normalize(kernel, dim=1))
                bands += range(start, start + field.size)
        self.register_buffer("bands", torch.tensor(bands, dtype=torch.int64), persistent=False)
        self.register_buffer("matrix", torch.block_diag(*blocks), persistent=False)

    def forward(self, table: Tensor) -> Tensor:
        if not len(self.bands):
            return table
        smooth = self.matrix @ table.index_select(0, self.bands)
        return table.index_copy(0, self.bands, smooth.to(table.dtype))


class CellsIn(nn.Module):
    """A dense layer over the one-hot cells. A field also has places for a hole and a new value."""

    sizes: Tensor
    starts: Tensor

    def __init__(self, book: Codebook, width: int) -> None:
        super().__init__()
        *starts, total = np.cumsum([0, *(size + 2 for size in book.sizes)]).tolist()
        self.table = nn.Parameter(0.3 * torch.randn(total, width) / len(starts) ** 0.5)
        self.blur = _Blur(book, [start + 1 for start in starts])
        self.register_buffer("sizes", torch.tensor(book.sizes), persistent=False)
        self.register_buffer("starts", torch.tensor(starts), persistent=False)

    def forward(self, codes: Tensor) -> Tensor:
        """[..., fields] -> [..., width]"""
        places = self.starts + codes.minimum(self.sizes) - HOLE
        if places.is_cuda:  # the gradient of a bag waits for the device
            return functional.embedding(places, self.blur(self.table)).sum(-2)
        bags = functional.embedding_bag(places.flatten(0, -2), self.blur(self.table), mode="sum")
        return bags.view(*codes.shape[:-1], -1)

    def soft(self, chances: list[Tensor]) -> Tensor:
        """The same from each field's [..., values + 1], where the last is that of a new value."""
        cells = torch.cat([functional.pad(each, (1, 0)) for each in chances], -1)
        return torch.matmul(cells, self.blur(self.table))


class CellsOut(nn.Module):
    """A logit for each field's values, one for a new value, and `extra` more."""

    def __init__(self, book: Codebook, width: int, extra: int = 0) -> None:
        super().__init__()
        self.widths = [size + 1 + extra for size in book.sizes]
        *starts, total = np.cumsum([0, *self.widths]).tolist()
        self.dense, self.blur = nn.Linear(width, total), _Blur(book, starts)

    def forward(self, records: Tensor, rows: list[Tensor] | None = None) -> list[Tensor]:
        """[records, width] -> each field's logits, of all the records or of its `rows`."""
        weight, bias = self.blur(self.dense.weight), self.dense.bias
        if rows is None:
            return list(functional.linear(records, weight, bias).split(self.widths, -1))
        parts = zip(rows, weight.split(self.widths), bias.split(self.widths), strict=True)
        return [functional.linear(records[own], *layer) for own, *layer in parts]


class Transitions(nn.Module):
    """What a cell's neighbours say of it, as in a Markov chain: after `early` comes `late`."""

    def __init__(self, book: Codebook) -> None:
        super().__init__()
        self.tables = nn.ParameterDict(
            {
                str(field): nn.Parameter(torch.zeros(4 * (size + 1), size + 3))
                for field, size in enumerate(book.sizes)
                if size <= FEW_VALUES
            }
        )

    def forward(self, field: int, logits: Tensor, codes: Tensor, nearness: Tensor) -> Tensor:
        """`codes` and `nearness` are [cells, 2]. An adjacent neighbour has rows of its own."""
        if str(field) not in self.tables:
            return logits
        table = self.tables[str(field)]
        sides = torch.arange(2, device=codes.device) + 2 * (nearness == 1)
        rows = functional.embedding(4 * codes.clamp(0, len(table) // 4 - 1) + sides, table)
        return logits + TRANSITION_SCALE * (rows * nearness.unsqueeze(-1).sqrt()).sum(1)
