"""Changes a whole batch of pictures at random, on the device that holds it."""

import torch
from torch import Tensor
from torch.nn import functional

ERASED_SIDE = 0.4  # of the picture's


def augment(maps: Tensor, shift: float, zoom: float, erase: float) -> tuple[Tensor, Tensor]:
    """[batch, 3, size, size] -> the same, and [batch] which of them are now mirror images.

    `shift` and `zoom` are the most, as shares of the side. A share `erase` lose a square patch.
    """
    batch, size = len(maps), maps.shape[-1]
    mirror, scale, erased, *shifts = 2 * torch.rand(7, batch, 1, device=maps.device) - 1
    across, down, patch_across, patch_down = shifts
    line = torch.linspace(1 / size - 1, 1 - 1 / size, size, device=maps.device)
    mirrored = mirror > 0
    columns = torch.where(mirrored, -line, line) * (1 + zoom * scale) + 2 * shift * across
    rows = line * (1 + zoom * scale) + 2 * shift * down
    grid = torch.stack(torch.broadcast_tensors(columns[:, None], rows[:, :, None]), dim=-1)
    maps = functional.grid_sample(maps, grid, "nearest", "reflection", align_corners=False)
    if erase:
        wide = ((line - patch_across).abs() < ERASED_SIDE) & (erased < 2 * erase - 1)
        tall = (line - patch_down).abs() < ERASED_SIDE
        maps = maps.masked_fill(tall[:, None, :, None] & wide[:, None, None], 0)
    return maps.contiguous(memory_format=torch.channels_last), mirrored[:, 0]
