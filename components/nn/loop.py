"""The one training loop, for every neural model of every task."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from tqdm import tqdm

from bakeoff.components.errors import UserError
from bakeoff.components.nn.device import DeviceName, Precision, describe, half_type, pick_device
from bakeoff.components.nn.progress import Epoch, Trial
from bakeoff.components.settings import Settings

log = logging.getLogger(__name__)
Batch = TypeVar("Batch")
BYTES_A_WEIGHT = 4 * 7  # itself, its gradient, two moments, the average, and two saved copies
MIN_STEPS = 20  # in an epoch, so that small data is not judged before it can have learned


class LoopSettings(Settings):
    epochs: PositiveInt = 24
    patience: PositiveInt = 6  # epochs without a better validation score before stopping
    batch_size: PositiveInt = 256
    learning_rate: float = Field(0.005, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    l2: bool = False  # add the decay to the gradient (Adam), and not to the weights (AdamW)
    xavier: bool = False  # initialise dense, convolutional and recurrent layers Xavier's way
    averaging: float = Field(0.99, ge=0, lt=1)  # decay of the weights' moving average, per step
    device: DeviceName = "auto"
    precision: Precision = "auto"


class Network(nn.Module, Generic[Batch]):
    """A module that knows its own training data and objective."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    @property
    def examples(self) -> int:
        """How many make an epoch."""
        raise NotImplementedError

    def sample(self, batch_size: int, random: np.random.Generator) -> Batch:
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def settle(self) -> None:
        """Bring buffers that derive from the weights up to date, before the network is used."""


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch for this block alone, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=range(torch.accelerator.device_count())):
        torch.manual_seed(seed)
        yield


def train(network: Network[Batch], settings: LoopSettings, trial: Trial) -> None:
    """Leave `network` with the averaged weights of its best epoch, and note the curve."""
    device = pick_device(settings.device)
    trial.device = describe(device)
    if settings.xavier:
        _initialise_xavier(network)
    network.to(device)
    with torch.no_grad():
        network.eval().settle()
    average = _MovingAverage(network, settings.averaging)
    run_epoch = _epoch_runner(network, settings, trial.seed, average)
    epochs = trial.epochs or settings.epochs
    best_score, best_epoch, best_state = -math.inf, 0, {}

    for epoch in range(1, epochs + 1):
        loss = run_epoch(f"epoch {epoch}/{epochs}")
        if not math.isfinite(loss):
            raise UserError(f"the loss became {loss} in epoch {epoch}. Lower learning_rate.")
        with average.applied(), torch.no_grad():
            network.eval().settle()
            score = trial.judge() if trial.judge else None
            if score is None or trial.sign * score > best_score:
                best_score, best_epoch = trial.sign * (score or 0), epoch
                best_state = {name: value.clone() for name, value in network.state_dict().items()}
        trial.curve.append(Epoch(epoch=epoch, loss=loss, validation=score))
        verdict = "" if score is None else f", validation {score:.4f}"
        log.info("epoch %d/%d: loss %.4f%s", epoch, epochs, loss, verdict)
        if epoch - best_epoch >= settings.patience:
            break
    network.load_state_dict(best_state)
    trial.epochs = best_epoch


def _initialise_xavier(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d | nn.RNNBase):
            for weights in layer.parameters():
                (nn.init.xavier_uniform_ if weights.dim() > 1 else nn.init.zeros_)(weights)


class _MovingAverage:
    def __init__(self, network: nn.Module, decay: float) -> None:
        self.live = [parameter.data for parameter in network.parameters()]
        self.averaged = [weights.clone() for weights in self.live]
        self.decay = decay
        self.updates = 0

    def update(self) -> None:
        self.updates += 1
        share = (1 - self.decay) / (1 - self.decay**self.updates)  # forgets the initial weights
        torch._foreach_lerp_(self.averaged, self.live, share)

    @contextmanager
    def applied(self) -> Iterator[None]:
        kept = [weights.clone() for weights in self.live]
        torch._foreach_copy_(self.live, self.averaged)
        yield
        torch._foreach_copy_(self.live, kept)


def _epoch_runner(
    network: Network[Batch], settings: LoopSettings, seed: int, average: _MovingAverage
) -> Callable[[str], float]:
    device = network.device
    half = half_type(device, settings.precision)
    scaler = torch.GradScaler(device.type, enabled=half is torch.float16)
    optimizer = torch.optim.Adam(
        network.parameters(),
        settings.learning_rate,
        weight_decay=settings.weight_decay,
        decoupled_weight_decay=not settings.l2,
        fused=True,
    )
    random = np.random.default_rng(seed)
    steps = max(network.examples // settings.batch_size, MIN_STEPS)

    def run_epoch(label: str) -> float:
        network.train()
        total = torch.zeros((), device=device)
        for _ in tqdm(range(steps), label, leave=False, disable=None, unit="step"):
            with torch.autocast(device.type, half, enabled=half is not None):
                loss = network.loss(network.sample(settings.batch_size, random))
            optimizer.zero_grad()
            torch.autograd.backward(scaler.scale(loss))
            scaler.step(optimizer)
            scaler.update()
            average.update()
            total += loss.detach()
        return total.item() / steps

    return run_epoch
