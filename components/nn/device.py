"""Chooses where, and in what precision, a network runs."""

from typing import Literal

import torch

from bakeoff.components.errors import UserError

DeviceName = Literal["auto", "cuda", "mps", "cpu"]
Precision = Literal["auto", "mixed", "full"]


def pick_device(name: DeviceName) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(kind for kind, found in present.items() if found))
    if not present[name]:
        raise UserError(f"PyTorch finds no {name} device here. Set `device: auto`.")
    return torch.device(name)


def describe(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


def half_type(device: torch.device, precision: Precision, heavy: bool) -> torch.dtype | None:
    """The 16-bit type for mixed precision, or None to stay in 32 bits."""
    pays = device.type == "cuda" or (
        heavy and device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    )
    if precision == "full" or (precision == "auto" and not pays):
        return None
    if device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    return torch.bfloat16
