"""The `cluster` entry of params.yaml."""

import re
from typing import Any

from pydantic import PositiveInt, field_validator, model_validator

from bakeoff.components.settings import Settings


class ClusterSettings(Settings):
    address: str
    jobs: PositiveInt = 4  # stages or trials that are sent at once
    cpus: PositiveInt | None = None  # for each worker; by default, what the nodes now have
    gpu: bool | None = None  # does a network get one? By default, if any node now has one

    @model_validator(mode="before")
    @classmethod
    def _from_address(cls, raw: Any) -> Any:
        return {"address": raw} if isinstance(raw, str) else raw

    @field_validator("address")
    @classmethod
    def _is_an_address(cls, address: str) -> str:
        if not re.fullmatch(r"auto|ray://\S+:\d+", address):
            raise ValueError("write it as ray://HOST:PORT, or as auto on one of the nodes")
        return address
