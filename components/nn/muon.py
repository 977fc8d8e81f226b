"""Muon (Jordan et al., 2024): momentum, made orthogonal so that no direction of a layer lags.

PyTorch's own takes only matrices, and always works in bfloat16, which most CPUs must emulate.
"""

from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.8
ITERATIONS = 3
POLYNOMIAL = 3.4445, -4.7750, 2.0315  # odd, and lifts small singular values toward 1


class Muon(torch.optim.Optimizer):
    """For filters that a normalisation follows: their length is fixed, which replaces decay."""

    def __init__(self, groups: list[dict[str, Any]], half: torch.dtype | None) -> None:
        super().__init__(groups, {})
        self.dtype = torch.bfloat16 if half is torch.bfloat16 else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for filters in group["params"]:
                state = self.state[filters]
                if not state:
                    state["momentum"] = torch.zeros_like(filters)
                momentum = state["momentum"].mul_(MOMENTUM).add_(filters.grad)
                ahead = filters.grad.add(momentum, alpha=MOMENTUM).to(self.dtype)
                change = _orthogonal(ahead.flatten(1)).view(filters.shape)
                filters.mul_(len(filters) ** 0.5 / filters.norm()).sub_(change * group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    """Roughly, by Newton-Schulz iteration."""
    linear, cubic, quintic = POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix
