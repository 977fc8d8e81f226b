import pytest
import torch

from bakeoff.components.errors import UserError
from bakeoff.components.nn import loop
from bakeoff.components.nn.device import pick_device
from bakeoff.components.nn.loop import seeded, train
from bakeoff.components.nn.network import Network
from bakeoff.components.nn.progress import Trial
from bakeoff.components.nn.settings import LoopSettings


class Climber(Network):
    """One weight, which every step raises."""

    def __init__(self, slope=-1.0):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(()))
        self.slope = slope

    examples = 1

    def sample(self, batch_size, random):
        return None

    def loss(self, batch):
        return self.slope * self.weight


def test_it_stops_early_and_keeps_the_best_epochs_weights():
    network, scores, weights = Climber(), iter([1, 3, 2, 3, 9]), []

    def judge():
        weights.append(network.weight.item())
        return next(scores)

    trial = Trial(judge=judge)
    train(network, LoopSettings(patience=2), trial)
    assert [epoch.validation for epoch in trial.curve] == [1, 3, 2, 3]
    assert trial.epochs == 2
    assert network.weight.item() == weights[1] < weights[3]


def test_a_refit_runs_exactly_the_epochs_it_is_given():
    trial = Trial(epochs=7)
    train(Climber(), LoopSettings(patience=1), trial)
    assert len(trial.curve) == trial.epochs == 7


def test_a_refit_that_goes_astray_at_the_end_keeps_its_last_sound_epoch():
    class Stumbler(Climber):
        def loss(self, batch):
            if len(trial.curve) == 3:
                self.weight.data.fill_(-100)
            return super().loss(batch)

    network, trial = Stumbler(), Trial(epochs=4)
    train(network, LoopSettings(), trial)
    assert (len(trial.curve), trial.epochs) == (4, 3)
    assert network.weight > 0


def test_a_loss_that_is_not_finite_fails():
    with pytest.raises(UserError, match="nan in epoch 1"):
        train(Climber(slope=float("nan")), LoopSettings(), Trial())


def test_seeding_leaves_the_callers_random_state_alone():
    before = torch.get_rng_state()
    with seeded(1):
        torch.rand(3)
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_a_missing_device_is_an_error_and_not_a_quiet_fallback():
    with pytest.raises(UserError, match="no cuda device"):
        pick_device("cuda")


class Noisy(Network):
    """Its batches and its dropout are random, and its filters are Muon's."""

    examples = 1

    def __init__(self):
        super().__init__()
        with seeded(0):
            layers = torch.nn.Conv2d(4, 4, 1), torch.nn.Dropout(0.5), torch.nn.Conv2d(4, 1, 3)
        self.layers = torch.nn.Sequential(*layers).to(memory_format=torch.channels_last)

    def groups(self, steps):
        first, *rest = self.parameters()
        return [{"params": rest}, {"params": [first], "muon": True}]

    def sample(self, batch_size, random):
        return self.tensor(random.random((batch_size, 4, 3, 3), "float32"))

    def loss(self, batch):
        return (self.layers(batch) - batch[:, :1, :1, :1]).square().mean()


def test_a_training_that_is_cut_off_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)

    def fit(file, scores):
        network, trial = Noisy(), Trial(judge=iter(scores).__next__, checkpoint=file)
        with seeded(1):
            train(network, LoopSettings(epochs=4, anneal=True), trial)
        return network.state_dict(), trial.curve

    with pytest.raises(StopIteration):
        fit(tmp_path / "checkpoint", [1, 2])
    resumed, curve = fit(tmp_path / "checkpoint", [3, 4])
    whole, expected = fit(None, [1, 2, 3, 4])
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)
    assert curve == expected
