"""Every kind of network, trained by two processes on loopback."""

import os
from pathlib import Path

import pytest
import torch
from torch import distributed, multiprocessing

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks import TASKS
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.neural import NeuralModel
from tests import synthetic
from tests.tasks.classify import shapes
from tests.tasks.classify.test_contract import save_backbone
from tests.tasks.complete import incidents
from tests.tasks.profile.test_contract import labelled

pytestmark = pytest.mark.slow


def features_for(task, folder):
    if task == "classify":
        shapes.write(folder / "pictures")
        return synthetic.features_of(folder, shapes.dataset())
    if task == "complete":
        return incidents.features(folder)
    if task == "profile":
        return labelled(folder)
    synthetic.write_posters(folder / "posters")
    return synthetic.features(folder, synthetic.ratings(), task=task, images=synthetic.IMAGES)


def networks(task):
    kinds = {name: Kind.find(TASKS[task], name, Path()).model_class for name in TASKS[task].models}
    return {name: kind for name, kind in kinds.items() if issubclass(kind, NeuralModel)}


def work(rank, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)
    distributed.init_process_group("gloo", (folder / "meeting").as_uri(), world_size=2, rank=rank)
    for task in TASKS:
        (own := folder / f"{task}-{rank}").mkdir()
        data = features_for(task, own).training
        for name, kind in networks(task).items():
            more = {"backbone": str(folder / "backbone")} if name == "pretrained" else {}
            settings = kind.Settings(workers=2, epochs=2, batch_size=32, device="cpu", **more)
            model, trial = kind(settings, data), Trial()
            model.fit(trial)
            weights = {key: each.detach() for key, each in model.kept.named_parameters()}
            torch.save((weights, [epoch.loss for epoch in trial.curve]), own / f"{name}.pt")
    distributed.destroy_process_group()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    save_backbone(folder / "backbone")
    multiprocessing.spawn(work, (folder,), nprocs=2)
    return folder


@pytest.mark.parametrize(("task", "name"), [(t, name) for t in TASKS for name in networks(t)])
def test_two_workers_learn_and_end_with_the_same_weights(trained, task, name):
    first, second = (torch.load(trained / f"{task}-{rank}/{name}.pt") for rank in (0, 1))
    torch.testing.assert_close(first, second)
    losses = first[1]
    assert losses[1] < losses[0]
