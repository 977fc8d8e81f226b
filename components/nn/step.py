"""One step of training: the loss, its gradients and the update."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Generic

import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR
from torch.utils._pytree import tree_flatten

from bakeoff.components.nn.device import half_type
from bakeoff.components.nn.muon import Muon
from bakeoff.components.nn.network import Batch, Network
from bakeoff.components.nn.settings import LoopSettings
from bakeoff.components.nn.team import Team

WARM_UP = 0.05  # of the steps of an annealed run
EAGER_STEPS = 3  # before a CUDA graph is recorded, so that all lazy set-up lies behind it


class Step(Generic[Batch]):
    """Call it with a batch, `steps` times in all. It returns the loss, still on the device."""

    def __init__(self, network: Network[Batch], settings: LoopSettings, steps: int) -> None:
        self.network, device, team = network, network.device, Team(settings.workers)
        self.loss = team.objective(network)
        self.half = half_type(device, settings.precision, network.heavy)
        self.scaler = torch.GradScaler(device.type, enabled=self.half is torch.float16)
        plain = team.size == 1 and not self.scaler.is_enabled()
        replayed = network.replayable and device.type == "cuda" and plain
        self.run = _Replay(self) if replayed else self.eagerly

        groups = [{"lr": settings.learning_rate} | group for group in network.groups(steps)]
        if replayed:  # a graph would keep a plain number as it was when recorded
            groups = [each | {"lr": torch.tensor(each["lr"], device=device)} for each in groups]
        adam = torch.optim.Adam(
            [group for group in groups if not group.get("muon")],
            weight_decay=settings.weight_decay,
            decoupled_weight_decay=not settings.l2,
            fused=True,
            capturable=replayed,
        )
        filters = [group for group in groups if group.get("muon")]
        self.optimizers = [adam, Muon(filters, self.half)] if filters else [adam]

        def share(step: int) -> float:
            return min((step + 1) / (WARM_UP * steps), 1) * (1 - step / steps)

        self.schedules = [LambdaLR(each, share) for each in self.optimizers if settings.anneal]

    def __call__(self, batch: Batch) -> Tensor:
        loss = self.run(batch)
        for schedule in self.schedules:
            schedule.step()
        return loss

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{place}.{name}": value
            for number, optimizer in enumerate(self.optimizers)
            for place, moments in optimizer.state_dict()["state"].items()
            for name, value in moments.items()
        }

    def resume(self, state: Mapping[str, Tensor], steps_done: int) -> None:
        for number, optimizer in enumerate(self.optimizers):
            weights = [each for group in optimizer.param_groups for each in group["params"]]
            moments = defaultdict[int, dict[str, Tensor]](dict)
            for key, value in state.items():
                owner, place, name = key.split(".")
                if int(owner) == number:
                    # A fused step takes it that a moment lies in memory as its weights do.
                    alike = torch.empty_like(weights[int(place)])
                    moments[int(place)][name] = value if name == "step" else alike.copy_(value)
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        for schedule in self.schedules:
            schedule.last_epoch = steps_done - 1
            with warnings.catch_warnings(action="ignore"):  # that the optimizer has not stepped
                schedule.step()

    def eagerly(self, batch: Batch) -> Tensor:
        with torch.autocast(self.network.device.type, self.half, enabled=self.half is not None):
            loss = self.loss(batch)
        for optimizer in self.optimizers:
            optimizer.zero_grad()
        torch.autograd.backward(self.scaler.scale(loss))
        for optimizer in self.optimizers:
            self.scaler.step(optimizer)
        self.scaler.update()
        return loss.detach()


class _Replay:
    """Records a step as a CUDA graph. A small network's step is otherwise all launch overhead."""

    def __init__(self, step: Step[Any]) -> None:
        self.eagerly, self.stream = step.eagerly, torch.cuda.Stream()
        self.shapes: list[torch.Size] = []
        self.calls = 0  # since the shapes last changed

    def __call__(self, batch: Any) -> Tensor:
        parts, structure = tree_flatten(batch)
        if (shapes := [part.shape for part in parts]) != self.shapes:
            self.shapes, self.calls = shapes, 0
        self.calls += 1
        if self.calls <= EAGER_STEPS:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                loss = self.eagerly(batch)
            torch.cuda.current_stream().wait_stream(self.stream)
            return loss
        if self.calls == EAGER_STEPS + 1:
            self.parts, self.graph = [part.clone() for part in parts], torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=self.stream):
                self.loss = self.eagerly(structure.unflatten(self.parts))
        for recorded, part in zip(self.parts, parts, strict=True):
            recorded.copy_(part)
        self.graph.replay()
        return self.loss
