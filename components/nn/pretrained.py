"""Pretrained text and image models, by Hugging Face name or from a folder."""

import math
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn

from bakeoff.components.errors import UserError
from bakeoff.components.nn.device import pick_device

MAX_TOKENS = 128


def load_pretrained(name: str, pictures: bool) -> tuple[Any, Any]:
    """What prepares its input, and the model. Neither code nor pickles are loaded."""
    try:
        import transformers
    except ModuleNotFoundError:
        raise UserError(f"'{name}' needs bakeoff's `pretrained` extra") from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    preparer: Any = transformers.AutoImageProcessor if pictures else transformers.AutoTokenizer
    try:
        prepare = preparer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise UserError(f"the pretrained model '{name}' cannot be loaded: {error}") from None
    return prepare, model


class Backbone(nn.Module):
    """A pretrained image model, as a trunk: maps from -1 to 1 in, and maps of features out."""

    centre: Tensor
    spread: Tensor

    def __init__(self, name: str) -> None:
        super().__init__()
        self.prepare, self.model = load_pretrained(name, pictures=True)
        black, white = self.prepare(
            [Image.new("RGB", (256, 256), colour) for colour in ("black", "white")],
            return_tensors="pt",
        )["pixel_values"]
        self.size = min(black.shape[1:])
        self.register_buffer("centre", (white + black)[:, :1, :1] / 2, persistent=False)
        self.register_buffer("spread", (white - black)[:, :1, :1] / 2, persistent=False)
        with torch.no_grad():
            self.shape = self.forward(torch.zeros(1, 3, self.size, self.size)).shape[1:]

    def forward(self, maps: Tensor) -> Tensor:
        eyes = getattr(self.model, "vision_model", self.model)
        states: Tensor = eyes(pixel_values=maps * self.spread + self.centre).last_hidden_state
        if states.dim() == 4:  # a convolutional model: [batch, features, height, width]
            return states
        side = math.isqrt(states.shape[1])
        regions = states[:, -(side**2) :]
        if states.shape[1] > side**2:  # the first token sums up the picture: tell every region
            regions = regions + states[:, :1]
        return regions.mT.reshape(len(maps), -1, side, side)

    def files(self) -> dict[str, bytes]:
        """In the library's own format, which its later releases can read."""
        with TemporaryDirectory() as folder:
            self.prepare.save_pretrained(folder)
            self.model.save_pretrained(folder)
            return {file.name: file.read_bytes() for file in Path(folder).iterdir()}

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> Self:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in files.items():
                Path(folder, Path(name).name).write_bytes(content)
            return cls(folder)


class Encoder:
    def __init__(self, name: str, pictures: bool) -> None:
        self.prepare, self.model = load_pretrained(name, pictures)
        self.pictures, self.device = pictures, pick_device("auto")
        self.model.to(self.device).eval()

    @torch.no_grad()
    def __call__(self, batch: Sequence[str | Image.Image]) -> NDArray[np.float32]:
        """[batch, features]: the mean over a text's tokens, or over a picture's regions."""
        options = {"padding": True, "truncation": True, "max_length": MAX_TOKENS}
        inputs = self.prepare(
            list(batch), return_tensors="pt", **({} if self.pictures else options)
        )
        states = self.model(**inputs.to(self.device)).last_hidden_state
        if states.dim() == 4:  # a convolutional model: [batch, features, height, width]
            states = states.flatten(2).mT
        present = inputs.get("attention_mask", states.new_ones(states.shape[:2])).unsqueeze(-1)
        vectors: NDArray[np.float32] = ((states * present).sum(1) / present.sum(1)).numpy(
            force=True
        )
        return vectors
