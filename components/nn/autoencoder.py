"""The hybrid recommender paper's enhanced autoencoder."""

from torch import Tensor, nn

from bakeoff.components.nn.attention import FeatureAttention


class ResidualBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
        )

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.branch(features)
        return features + change


def _half(width_in: int, hidden: int, width_out: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(width_in, hidden),
        nn.GELU(),
        ResidualBlock(hidden),
        FeatureAttention(hidden),
        nn.Linear(hidden, width_out),
    )


class ResidualAutoencoder(nn.Module):
    """Dense layers, a residual block and attention on each side of a bottleneck."""

    def __init__(self, width: int, bottleneck: int) -> None:
        super().__init__()
        hidden = max(width, 2 * bottleneck)
        self.encoder = _half(width, hidden, bottleneck)
        self.decoder = _half(bottleneck, hidden, width)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """[batch, width] -> the code [batch, bottleneck], and the reconstruction [batch, width]"""
        code = self.encoder(features)
        return code, self.decoder(code)
