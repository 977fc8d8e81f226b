"""Checks every neural model on a GPU, and times its training beside a plain loop.

    python benchmarks/gpu.py [TASK...]

Each model is trained on generated data with its default settings. Then:

- `waits` says whether any step made the host wait for the device;
- `cpu gap` is the largest difference between its answers there and, reloaded, on the CPU, as a
  share of the largest answer;
- `plain` is the same network and batch size under a DataLoader that builds whole batches on the
  host, in eager float32, with PyTorch's default Adam.

The last row is NCF at the shape of NVIDIA's benchmark. It exits with 1 if a check fails.
"""

import copy
import sys
import time
import warnings
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import generated
import numpy as np
import pandas as pd
import torch
import transformers
from scipy.sparse import csr_array
from torch.utils._pytree import tree_map
from torch.utils.data import DataLoader, IterableDataset

from bakeoff.components.nn.loop import seeded
from bakeoff.components.nn.progress import Trial
from bakeoff.components.nn.step import Step
from bakeoff.components.tasks import TASKS
from bakeoff.components.tasks.complete.codebook import HOLE
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.neural import NeuralModel
from bakeoff.components.tasks.recommend.histories import Histories

WARM_STEPS, TIMED_STEPS = 30, 100
LARGEST_GAP = 0.01


def answers(task, model, features):
    if task == "complete":
        exam = features.exam("test", 512)
        chances = model.chances(np.where(exam.masks[0], HOLE, exam.codes))
        return np.concatenate([each.known.ravel() for each in chances])
    if task == "classify":
        album = features.held_out("test", 16)
        return model.logits(album.pixels[album.rows])
    past, future = features.held_out("test", 64)
    if task == "rate":
        return model.predict(past, future)
    return model.logits(past) if task == "profile" else model.score(past)


def examples_a_second(step, batches, batch_size):
    for batch in islice(batches, WARM_STEPS):
        step(batch)
    torch.cuda.synchronize()
    start = time.perf_counter()
    for batch in islice(batches, TIMED_STEPS):
        step(batch)
    torch.cuda.synchronize()
    return TIMED_STEPS * batch_size / (time.perf_counter() - start)


class Batches(IterableDataset):
    def __init__(self, network, size):
        self.network, self.size = network, size

    def __iter__(self):
        random = np.random.default_rng(0)
        while True:
            yield self.network.sample(self.size, random)


def ours(model):
    """Examples a second, and whether a step waits."""
    network, size = model.build().cuda().train(), model.settings.batch_size
    step, batches = Step(network, model.settings, steps=10_000), iter(Batches(network, size))
    speed = examples_a_second(step, batches, size)
    with warnings.catch_warnings(record=True, action="always") as caught:
        torch.cuda.set_sync_debug_mode("warn")
        step(next(batches))
        torch.cuda.set_sync_debug_mode("default")
    return speed, any("called a synchronizing" in str(each.message) for each in caught)


def plain(model):
    on_host, size = model.build().train(), model.settings.batch_size
    network = copy.deepcopy(on_host).cuda()
    if hasattr(type(network), "described"):  # a frozen backbone's maps: both loops make them once
        on_host.described = network.described
    optimizer = torch.optim.Adam(network.parameters())

    def step(batch):
        loss = network.loss(tree_map(torch.Tensor.cuda, batch))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    loader = DataLoader(Batches(on_host, size), batch_size=None, collate_fn=lambda batch: batch)
    return examples_a_second(step, iter(loader), size)


def check(task, model_class, settings, features):
    def unfitted(**changes):
        return model_class(model_class.Settings(**settings | changes), features.training)

    model, reloaded = unfitted(device="cuda"), unfitted(device="cpu")
    model.fit(Trial(epochs=2))
    reloaded.restore(model.weights)
    there, here = answers(task, model, features), answers(task, reloaded, features)
    speed, waits = ours(unfitted())
    gap = np.abs(there - here).max() / np.abs(here).max()
    return {"ours": speed, "plain": plain(unfitted()), "waits": waits, "cpu gap": gap}


def entries(task, scratch):
    for name in task.models:
        model_class = Kind.find(task, name, scratch).model_class
        if name == "pretrained":  # of DINOv2-small's shape; its weights do not bear on any of this
            config = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6)
            for part in transformers.Dinov2Model(config), transformers.ViTImageProcessorPil():
                part.save_pretrained(scratch / "backbone")
            backbone = {"backbone": str(scratch / "backbone")}
            yield name, model_class, backbone
            yield f"{name}, fine-tuned", model_class, backbone | {"finetune": True}
        elif issubclass(model_class, NeuralModel):
            yield name, model_class, {}


def large_ncf(corpus):
    """138,000 users, 27,000 items and 20 million events, in batches of a million pairs."""
    users, items, negatives = 138_000, 27_000, 4
    events = np.random.default_rng(0).integers(items, size=users * 145)
    catalogue = replace(
        corpus.catalogue,
        ids=pd.RangeIndex(items),
        attributes=pd.DataFrame(index=range(items)),
        tags=csr_array((items, 0)),
    )
    histories = Histories.plain(np.arange(users), np.full(users, 145), events)
    corpus = replace(corpus, catalogue=catalogue, histories=histories, traits=csr_array((users, 0)))
    model_class = Kind.find(TASKS["recommend"], "ncf", Path()).model_class
    settings = model_class.Settings(batch_size=2**20 // 5, negatives=negatives, hidden=256)
    model = model_class(settings, corpus)
    speed, waits = ours(model)
    return {
        "ours": speed * (1 + negatives),
        "plain": plain(model) * (1 + negatives),
        "waits": waits,
    }


def main(tasks):
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; examples a second")
    rows = {}
    with TemporaryDirectory() as scratch, seeded(0):
        for task in tasks:
            features = generated.features(task, Path(scratch, task))
            for name, *entry in entries(TASKS[task], Path(scratch)):
                rows[f"{task}: {name}"] = check(task, *entry, features)
            if task == "recommend":
                large = large_ncf(features.training)
    if "recommend" in tasks:
        rows["ncf, in pairs, at NVIDIA's shape"] = large
    table = pd.DataFrame.from_dict(rows, orient="index")
    table.insert(2, "ratio", (table["ours"] / table["plain"]).round(1))
    whole = "{:,.0f}".format
    print(table.to_string(formatters={"ours": whole, "plain": whole, "cpu gap": "{:.1e}".format}))
    return table["waits"].any() or (table["cpu gap"] > LARGEST_GAP).any()


if __name__ == "__main__":
    sys.exit(int(main(sys.argv[1:] or list(TASKS))))
