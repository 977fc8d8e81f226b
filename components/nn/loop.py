"""The one training loop, for every neural model of every task."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Generic

import torch
from torch import Tensor, nn
from tqdm import tqdm

from bakeoff.components.errors import UserError
from bakeoff.components.nn import checkpoint
from bakeoff.components.nn.averaging import MovingAverage
from bakeoff.components.nn.cards import own_card
from bakeoff.components.nn.device import describe, pick_device
from bakeoff.components.nn.network import Batch, Network
from bakeoff.components.nn.progress import Epoch, Trial
from bakeoff.components.nn.settings import LoopSettings
from bakeoff.components.nn.step import Step
from bakeoff.components.nn.team import Team

log = logging.getLogger(__name__)
MIN_STEPS = 20  # in an epoch, so that small data is not judged before it can have learned
RELAPSE = 0.05  # an epoch whose loss is above the lowest by this share of it has gone astray
CHECKPOINT_SECONDS = 20  # at least, between two


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch for this block alone, and leave the caller's random state as it was."""
    with torch.random.fork_rng(devices=range(torch.accelerator.device_count())):
        torch.manual_seed(seed)
        yield


def train(network: Network[Batch], settings: LoopSettings, trial: Trial) -> None:
    """Leave `network` with the averaged weights of its best epoch, and note the curve."""
    device = pick_device(settings.device)
    alone_on_a_gpu = device.type == "cuda" and Team(settings.workers).size == 1
    with own_card() if alone_on_a_gpu else nullcontext():
        _train(network, settings, trial, device)


def _train(
    network: Network[Batch], settings: LoopSettings, trial: Trial, device: torch.device
) -> None:
    if settings.xavier:
        _initialise_xavier(network)
    network.to(device)
    with torch.no_grad():
        network.eval().settle()
    run, saved = _Run(network, settings, trial), time.monotonic()
    trial.device = describe(device) + f" x {run.team.size}" * (run.team.size > 1)
    if trial.checkpoint:
        run.resume(trial.checkpoint)
    while not run.is_over:
        run.judge(run.train_epoch())
        if trial.checkpoint and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            run.save(trial.checkpoint)
            saved = time.monotonic()
    network.eval().load_state_dict(run.best_state)
    trial.epochs = run.best_epoch


class _Run(Generic[Batch]):
    def __init__(self, network: Network[Batch], settings: LoopSettings, trial: Trial) -> None:
        self.network, self.settings, self.trial = network, settings, trial
        self.epochs = trial.epochs or settings.epochs or network.epochs_needed
        self.steps = max(network.examples // settings.batch_size, MIN_STEPS)
        self.average = MovingAverage(network, settings.averaging)
        self.step = Step(network, settings, self.epochs * self.steps)
        self.team = Team(settings.workers)
        self.random = self.team.own_draws(trial.seed)
        self.best_score, self.best_epoch, self.best_state = -math.inf, 0, dict[str, Tensor]()

    @property
    def is_over(self) -> bool:
        done = len(self.trial.curve)
        stalled = done - self.best_epoch >= self.settings.patience
        return done >= self.epochs or (stalled and self.trial.judge is not None)

    def train_epoch(self) -> float:
        network, epoch = self.network.train(), len(self.trial.curve) + 1
        total, label = torch.zeros((), device=network.device), f"epoch {epoch}/{self.epochs}"
        share = math.ceil(self.settings.batch_size / self.team.size)
        for _ in tqdm(range(self.steps), label, leave=False, disable=None, unit="step"):
            total += self.step(network.sample(share, self.random))
            self.average.update()
        if not math.isfinite(loss := self.team.mean(total) / self.steps):
            raise UserError(f"the loss became {loss} in epoch {epoch}. Lower learning_rate.")
        return loss

    def judge(self, loss: float) -> None:
        trial, epoch = self.trial, len(self.trial.curve) + 1
        with self.average.applied(), torch.no_grad():
            self.network.eval().settle()
            score = self.team.as_the_first_sees(trial.judge) if trial.judge else None
            gain = trial.sign * (score or 0)
            if self._is_worth_keeping(loss, gain):
                self.best_score, self.best_epoch = max(gain, self.best_score), epoch
                self.best_state = {
                    key: each.clone() for key, each in self.network.state_dict().items()
                }
        trial.curve.append(Epoch(epoch=epoch, loss=loss, validation=score))
        verdict = "" if score is None else f", validation {score:.4f}"
        if not self.team.rank:
            log.info("epoch %d/%d: loss %.4f%s", epoch, self.epochs, loss, verdict)

    def _is_worth_keeping(self, loss: float, gain: float) -> bool:
        if self.trial.judge:
            return self.settings.anneal or gain > self.best_score - self.settings.slack
        # A refit has only its loss to show that a late step has wrecked it.
        lowest = min((epoch.loss for epoch in self.trial.curve), default=loss)
        return loss <= lowest + RELAPSE * abs(lowest)

    def save(self, file: Path) -> None:
        groups = {
            "live": self.network.state_dict(),
            "best": self.best_state,
            "average": {str(place): each for place, each in enumerate(self.average.averaged)},
            "optimizers": self.step.state(),
            "random": {"cpu": torch.get_rng_state()},
        }
        facts = {
            "curve": [epoch.model_dump() for epoch in self.trial.curve],
            "best": [self.best_score, self.best_epoch],
            "random": self.random.bit_generator.state,
        }
        checkpoint.save(file, groups, facts)

    def resume(self, file: Path) -> None:
        if not (found := checkpoint.load(file)):
            return
        groups, facts = found
        self.trial.curve += map(Epoch.model_validate, facts["curve"])
        (self.best_score, self.best_epoch), self.best_state = facts["best"], dict(groups["best"])
        self.random.bit_generator.state = facts["random"]
        torch.set_rng_state(groups["random"]["cpu"])
        self.network.load_state_dict(groups["live"])
        self.average.updates = len(self.trial.curve) * self.steps
        for place, averaged in enumerate(self.average.averaged):
            averaged.copy_(groups["average"][str(place)])
        self.step.resume(groups["optimizers"], self.average.updates)
        log.info("resuming after epoch %d", len(self.trial.curve))


def _initialise_xavier(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Linear | nn.Conv1d | nn.Conv2d | nn.RNNBase):
            for weights in layer.parameters():
                (nn.init.xavier_uniform_ if weights.dim() > 1 else nn.init.zeros_)(weights)
