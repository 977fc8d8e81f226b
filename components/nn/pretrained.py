"""Vectors from a pretrained text or image model, by Hugging Face name or from a folder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image

from bakeoff.components.errors import UserError
from bakeoff.components.nn.device import pick_device

MAX_TOKENS = 128


class Encoder:
    def __init__(self, name: str, pictures: bool) -> None:
        try:
            import transformers
        except ModuleNotFoundError:
            raise UserError("an `encoder` needs bakeoff's `pretrained` extra") from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        preparer: Any = transformers.AutoImageProcessor if pictures else transformers.AutoTokenizer
        try:
            self.prepare = preparer.from_pretrained(name, trust_remote_code=False)
            self.model = transformers.AutoModel.from_pretrained(
                name, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
            )
        except (OSError, ValueError) as error:
            raise UserError(f"the encoder '{name}' cannot be loaded: {error}") from None
        self.pictures, self.device = pictures, pick_device("auto")
        self.model.to(self.device).eval()

    @torch.no_grad()
    def __call__(self, batch: Sequence[str | Image]) -> NDArray[np.float32]:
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
