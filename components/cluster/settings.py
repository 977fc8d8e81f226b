"""The `cluster` entry of params.yaml."""

from typing import Any

from pydantic import Field, PositiveInt, model_validator

from bakeoff.components.settings import Settings


class ClusterSettings(Settings):
    address: str = Field(pattern=r"^(auto|ray://\S+:\d+)$")
    jobs: PositiveInt = 4  # stages or trials that are sent at once
    cpus: PositiveInt | None = None  # for each worker; by default, what the nodes now have
    gpu: bool | None = None  # does a network get one? By default, if any node now has one

    @model_validator(mode="before")
    @classmethod
    def _from_address(cls, raw: Any) -> Any:
        return {"address": raw} if isinstance(raw, str) else raw
