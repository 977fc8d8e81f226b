"""A re-parameterised convolution: three branches in training, and one convolution afterwards."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class RepConvBlock(nn.Module):
    """The sum of a kernel of 3, a kernel of 1 and the identity, under one ReLU.

    The paper puts an activation in each branch. Branches could then not be merged, as it also does.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.wide = nn.Conv1d(channels, channels, 3, padding=1)
        self.narrow: nn.Conv1d | None = nn.Conv1d(channels, channels, 1)

    def forward(self, maps: Tensor) -> Tensor:
        """[batch, channels, length]"""
        total: Tensor = self.wide(maps)
        if self.narrow is not None:
            total = total + self.narrow(maps) + maps
        return total.relu()

    @torch.no_grad()
    def fold(self) -> None:
        assert self.narrow is not None
        assert self.wide.bias is not None
        assert self.narrow.bias is not None
        identity = torch.eye(self.wide.in_channels, device=self.wide.weight.device)
        self.wide.weight += functional.pad(self.narrow.weight + identity[..., None], (1, 1))
        self.wide.bias += self.narrow.bias
        self.narrow = None
