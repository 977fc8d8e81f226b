"""The item tower: a vector for each item, from its id, metadata, text and picture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.convolution import PictureCNN, TextCNN
from bakeoff.components.nn.courier import Courier
from bakeoff.components.tasks.recommend.catalogue import NO_PICTURE, Catalogue
from bakeoff.components.tasks.recommend.histories import Ints

CNN_WIDTH = 32
ITEMS_AT_ONCE = 512
INITIAL_SCALE = 0.05


class Content(NamedTuple):
    """Some items' content on the device."""

    items: Tensor  # [items], padded with the number past the last
    words: Tensor  # [items, length]
    genres: Tensor  # [items, genres] shares, scaled so that their sum is a mean over the items
    pictured: Tensor  # [pictures] rows of `items`, padded with the last
    pixels: Tensor  # [pictures, height, width, 3]


class ContentCNN(nn.Module):
    """Convolutions over each item's picture and text, and a head that tells its genres.

    Convolving the whole catalogue at every step would cost far more than the rest of the network.
    A step convolves a few `fresh` items, with gradients, and remembers the features of the others.
    """

    memory: Tensor  # [items, features]

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__()
        self.catalogue = catalogue
        words, genres = len(catalogue.vocabularies.words), catalogue.vocabularies.genres
        self.picture = PictureCNN(CNN_WIDTH) if catalogue.has_pictures else None
        self.text = TextCNN(words, CNN_WIDTH) if catalogue.has_text else None
        self.width = CNN_WIDTH * (catalogue.has_pictures + catalogue.has_text)
        self.genre_head = nn.Linear(self.width, genres) if genres else None
        self.genres = catalogue.tags[:, :genres].toarray()
        self.register_buffer("memory", torch.zeros(len(catalogue), self.width))

    def pack(self, items: Ints, send: Courier) -> Content:
        catalogue, rows = self.catalogue, self.catalogue.picture_rows[items]
        pictured, genres = np.flatnonzero(rows != NO_PICTURE), self.genres[items]
        shares = genres / genres.sum(-1, keepdims=True).clip(min=1) / len(items)
        numbers = send.padded("fresh", items, len(catalogue))
        pixels = np.empty(0) if catalogue.pixels is None else catalogue.pixels[rows[pictured]]
        return Content(
            items=numbers,
            words=send.padded("fresh", catalogue.words[items]),
            genres=send.padded("fresh", shares),
            pictured=send.padded("pictures", pictured, len(numbers) - 1),
            pixels=send.padded("pictures", pixels),
        )

    def forward(self, fresh: Content) -> tuple[Tensor, Tensor]:
        """The features of all items, and the genre cross-entropy of the fresh ones."""
        features = self._convolve(fresh)
        memory = functional.pad(self.memory, (0, 0, 0, 1)).index_copy(0, fresh.items, features)[:-1]
        self.memory.copy_(memory.detach())
        loss = features.new_zeros(())
        if self.genre_head:
            loss = -(self.genre_head(features).log_softmax(-1) * fresh.genres).sum()
        return memory, loss

    def refresh(self) -> None:
        items, send = np.arange(len(self.catalogue)), Courier(self.memory.device)
        batches = np.array_split(items, len(items) // ITEMS_AT_ONCE + 1)
        self.memory.copy_(torch.cat([self._convolve(self.pack(each, send)) for each in batches]))

    def _convolve(self, content: Content) -> Tensor:
        """An item that lacks a picture or text has zeros for that part."""
        parts = []
        if self.picture:
            seen = self.picture(content.pixels).float()
            blank = seen.new_zeros(len(content.items), CNN_WIDTH)
            parts.append(blank.index_copy(0, content.pictured, seen))
        if self.text:
            parts.append(self.text(content.words).float() * content.words.any(-1, keepdim=True))
        return torch.cat(parts, dim=-1)


class ItemTower(nn.Module):
    """Joins an item's tags, CNN features and pretrained vectors, and adds its id's embedding."""

    tags: Tensor
    tag_offsets: Tensor
    vectors: Tensor

    def __init__(
        self, catalogue: Catalogue, width: int, *, ids: bool, metadata: bool, cnn: bool
    ) -> None:
        super().__init__()
        n_tags = len(catalogue.vocabularies.tags)
        self.ids = _embeddings(len(catalogue), width) if ids else None
        self.tag_vectors = _embeddings(n_tags, width) if metadata and catalogue.tags.nnz else None
        self.cnn = self.dense = self.join = None
        if cnn and (catalogue.has_pictures or catalogue.has_text):
            self.cnn = ContentCNN(catalogue)
            features = self.cnn.width + catalogue.vectors.shape[1]
            self.dense = nn.Linear(features, width, bias=False)
            nn.init.normal_(self.dense.weight, std=features**-0.5)
            self.join = nn.Sequential(
                nn.Linear(width, CNN_WIDTH, bias=False),
                nn.ReLU(),
                nn.Linear(CNN_WIDTH, width, bias=False),
            )
        arrays = {
            "tags": catalogue.tags.indices.astype(np.int64),
            "tag_offsets": catalogue.tags.indptr[:-1].astype(np.int64),
            "vectors": catalogue.vectors,
        }
        for name, array in arrays.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)

    @property
    def has_content(self) -> bool:
        return self.cnn is not None or self.tag_vectors is not None

    def forward(
        self, named: Tensor, fresh: Sequence[Content] = ()
    ) -> tuple[Tensor, Tensor | float]:
        """Vectors [items, width], and the genre loss if some items were convolved afresh.

        Only the items in the mask `named` get their id's embedding.
        """
        parts: list[Tensor] = []
        loss: Tensor | float = 0.0
        if self.tag_vectors is not None:
            parts.append(functional.embedding_bag(self.tags, self.tag_vectors, self.tag_offsets))
        if self.cnn and self.dense:
            features, loss = self.cnn(*fresh) if fresh else (self.cnn.memory, 0.0)
            features = features - features.mean(0)  # or what all items share drowns out the rest
            # Scaled down here, not in the weights, so that a step moves this no more than an id.
            joined = INITIAL_SCALE * torch.cat([features, self.vectors], dim=-1)
            parts.append(self.dense(joined).float())
        if self.join:
            parts.append(self.join(sum(parts[1:], parts[0])).float())
        if self.ids is not None:
            parts.append(self.ids * named.unsqueeze(-1))
        return sum(parts[1:], parts[0]), loss


def _embeddings(count: int, width: int) -> nn.Parameter:
    return nn.Parameter(INITIAL_SCALE * torch.randn(count, width))
