"""The item tower: a vector for each item, from its id, metadata, text and picture."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.convolution import PictureCNN, TextCNN
from bakeoff.components.tasks.recommend.catalogue import NO_PICTURE, Catalogue
from bakeoff.components.tasks.recommend.histories import Ints

CNN_WIDTH = 32
ITEMS_AT_ONCE = 512
INITIAL_SCALE = 0.05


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

    def forward(self, fresh: Ints) -> tuple[Tensor, Tensor]:
        """The features of all items, and the genre cross-entropy of the fresh ones."""
        features, rows = self._convolve(fresh), self._tensor(fresh)
        self.memory[rows] = features.detach()
        loss = features.new_zeros(())
        if self.genre_head:
            genres = self._tensor(self.genres[fresh])
            shares = genres / genres.sum(-1, keepdim=True).clamp(min=1)
            loss = functional.cross_entropy(self.genre_head(features), shares)
        return self.memory.index_copy(0, rows, features), loss

    def refresh(self) -> None:
        items = np.arange(len(self.catalogue))
        batches = np.array_split(items, len(items) // ITEMS_AT_ONCE + 1)
        self.memory.copy_(torch.cat([self._convolve(batch) for batch in batches]))

    def _convolve(self, items: Ints) -> Tensor:
        """An item that lacks a picture or text has zeros for that part."""
        parts = []
        if self.picture:
            assert self.catalogue.pixels is not None
            rows = self.catalogue.picture_rows[items]
            pictured = np.flatnonzero(rows != NO_PICTURE)
            seen = self.picture(self._tensor(self.catalogue.pixels[rows[pictured]])).float()
            blank = seen.new_zeros(len(items), CNN_WIDTH)
            parts.append(blank.index_copy(0, self._tensor(pictured), seen))
        if self.text:
            words = self._tensor(self.catalogue.words[items])
            parts.append(self.text(words).float() * words.any(-1, keepdim=True))
        return torch.cat(parts, dim=-1)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.memory.device)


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

    def forward(self, named: Tensor, fresh: Ints | None = None) -> tuple[Tensor, Tensor | float]:
        """Vectors [items, width], and the genre loss if some items were convolved afresh.

        Only the items in the mask `named` get their id's embedding.
        """
        parts: list[Tensor] = []
        loss: Tensor | float = 0.0
        if self.tag_vectors is not None:
            parts.append(functional.embedding_bag(self.tags, self.tag_vectors, self.tag_offsets))
        if self.cnn and self.dense:
            features, loss = (self.cnn.memory, 0.0) if fresh is None else self.cnn(fresh)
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
