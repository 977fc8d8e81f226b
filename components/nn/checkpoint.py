"""Keeps a training's state between epochs, so that a run that was cut off resumes."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

Groups = Mapping[str, Mapping[str, Tensor]]


def save(file: Path, groups: Groups, facts: dict[str, Any]) -> None:
    tensors = {
        f"{group}/{name}": tensor.detach().cpu().contiguous().clone()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, draft := file.with_suffix(".draft"), {"facts": json.dumps(facts)})
    draft.replace(file)


def load(file: Path) -> tuple[Groups, dict[str, Any]] | None:
    """None where there is none, or it is damaged: training then starts over."""
    groups = defaultdict[str, dict[str, Tensor]](dict)
    try:
        with safe_open(file, "pt") as saved:
            for key in saved.keys():  # noqa: SIM118
                group, _, name = key.partition("/")
                groups[group][name] = saved.get_tensor(key).clone()
            return groups, json.loads(saved.metadata()["facts"])
    except (OSError, SafetensorError):
        return None
