"""The one training loop, for every neural model of every task."""

import logging
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from bakeoff.components.errors import UserError
from bakeoff.components.nn.device import describe, pick_device
from bakeoff.components.nn.network import Batch, Network
from bakeoff.components.nn.progress import Epoch, Trial
from bakeoff.components.nn.settings import LoopSettings
from bakeoff.components.nn.step import Step

log = logging.getLogger(__name__)
MIN_STEPS = 20  # in an epoch, so that small data is not judged before it can have learned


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
    epochs = trial.epochs or settings.epochs or network.epochs_needed
    run_epoch = _epoch_runner(network, settings, trial.seed, epochs, average)
    best_score, best_epoch, best_state = -math.inf, 0, {}

    for epoch in range(1, epochs + 1):
        loss = run_epoch(f"epoch {epoch}/{epochs}")
        if not math.isfinite(loss):
            raise UserError(f"the loss became {loss} in epoch {epoch}. Lower learning_rate.")
        with average.applied(), torch.no_grad():
            network.eval().settle()
            score = trial.judge() if trial.judge else None
            if score is None or settings.anneal or trial.sign * score > best_score:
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
        self.live = [weights.data for weights in network.parameters() if weights.requires_grad]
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
    network: Network[Batch], settings: LoopSettings, seed: int, epochs: int, average: _MovingAverage
) -> Callable[[str], float]:
    random = np.random.default_rng(seed)
    steps = max(network.examples // settings.batch_size, MIN_STEPS)
    step = Step(network, settings, epochs * steps)

    def run_epoch(label: str) -> float:
        network.train()
        total = torch.zeros((), device=network.device)
        for _ in tqdm(range(steps), label, leave=False, disable=None, unit="step"):
            total += step(network.sample(settings.batch_size, random))
            average.update()
        return total.item() / steps

    return run_epoch
