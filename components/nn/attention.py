"""Attention over positions, and over features."""

import torch
from torch import Tensor, nn


class AttentionPool(nn.Module):
    """Scores each position with a tanh MLP, normalises by softmax and takes the weighted sum."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(width // 2, 1)
        self.score = nn.Sequential(
            nn.Linear(width, hidden), nn.Tanh(), nn.Linear(hidden, 1, bias=False)
        )

    def weights(self, positions: Tensor, present: Tensor | None = None) -> Tensor:
        """[batch, positions, width] -> [batch, positions], each row adding up to 1"""
        scores: Tensor = self.score(positions).squeeze(-1)
        if present is not None:
            scores = scores.masked_fill(~present, torch.finfo(scores.dtype).min)
        return scores.softmax(-1)

    def forward(self, positions: Tensor, present: Tensor | None = None) -> Tensor:
        """[batch, positions, width] -> [batch, width]"""
        return (self.weights(positions, present).unsqueeze(-1) * positions).sum(1)


class FeatureAttention(nn.Module):
    """Turns each feature of a vector up or down, in the light of all the others."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(width // 4, 1)
        self.gate = nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width))

    def forward(self, features: Tensor) -> Tensor:
        return 2 * torch.sigmoid(self.gate(features)) * features
