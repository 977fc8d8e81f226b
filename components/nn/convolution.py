"""Convolutional blocks, and the encoders of an item's picture and text."""

import torch
from torch import Tensor, nn

from bakeoff.components.nn.attention import AttentionPool


class MultiScaleBlock(nn.Module):
    """Filters of size 3 and 5 side by side, which halve the picture's height and width."""

    def __init__(self, channels_in: int, channels_out: int) -> None:
        super().__init__()
        self.fine = nn.Conv2d(channels_in, channels_out - channels_out // 4, 3, stride=2, padding=1)
        self.coarse = nn.Conv2d(channels_in, channels_out // 4, 5, stride=2, padding=2)
        self.norm = nn.GroupNorm(1, channels_out)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu(self.norm(torch.cat([self.fine(maps), self.coarse(maps)], dim=1)))


class ConvBlock(nn.Sequential):
    """A convolution, batch normalisation and ReLU."""

    def __init__(self, channels_in: int, channels_out: int, stride: int = 1) -> None:
        super().__init__(
            nn.Conv2d(channels_in, channels_out, 3, stride, padding=1, bias=False),
            nn.BatchNorm2d(channels_out),
            nn.ReLU(inplace=True),
        )


def as_maps(pixels: Tensor) -> Tensor:
    """uint8 [batch, height, width, 3] -> [batch, 3, height, width], from -1 to 1"""
    return pixels.permute(0, 3, 1, 2) / 127.5 - 1


def as_regions(maps: Tensor) -> Tensor:
    """[batch, channels, height, width] -> [batch, regions, channels]"""
    return maps.flatten(2).mT


class PictureCNN(nn.Module):
    """Stacked convolutions, then attention over the regions that are left."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.blocks = nn.Sequential(
            MultiScaleBlock(3, 16), MultiScaleBlock(16, 32), MultiScaleBlock(32, width)
        )
        self.attention = AttentionPool(width)

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 [batch, height, width, 3] -> [batch, width]"""
        pooled: Tensor = self.attention(as_regions(self.blocks(as_maps(pixels))))
        return pooled


class TextCNN(nn.Module):
    """Filters over one word and over three, then attention over the positions."""

    def __init__(self, vocabulary_size: int, width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary_size, width, padding_idx=0)
        self.word_filters = nn.Conv1d(width, width - width // 2, 1)
        self.phrase_filters = nn.Conv1d(width, width // 2, 3, padding=1)
        self.attention = AttentionPool(width)

    def forward(self, words: Tensor) -> Tensor:
        """[batch, length], padded with 0 -> [batch, width]"""
        embedded = self.words(words).transpose(1, 2)
        maps = torch.cat([self.word_filters(embedded), self.phrase_filters(embedded)], dim=1)
        pooled: Tensor = self.attention(maps.relu().transpose(1, 2), words > 0)
        return pooled
