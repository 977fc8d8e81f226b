"""How much CPU time the attention CNN needs to reach what a stock ResNet-18 does in five minutes.

    python benchmarks/resnet_race.py FEATURES

FEATURES is the data/bakeoff/DATASET/features folder of a `classify` project. Both run on one
thread, and are scored on its validation pictures. The ResNet is transformers', with Adam at 0.001.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
import transformers

from bakeoff.components.nn.convolution import as_maps
from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.classify import metrics
from bakeoff.components.tasks.classify.features import Features
from bakeoff.components.tasks.classify.models.attention_cnn import AttentionCNN
from bakeoff.components.tasks.classify.models.base import batches

SECONDS = 300


def stock_resnet(features):
    album, held_out = features.training, features.held_out("validation")
    sizes = {"depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512], "layer_type": "basic"}
    config = transformers.ResNetConfig(num_labels=len(album.classes), **sizes)
    network = transformers.ResNetForImageClassification(config)
    optimizer, random = torch.optim.Adam(network.parameters(), 0.001), np.random.default_rng(0)
    start = time.process_time()
    while time.process_time() - start < SECONDS:
        batch = album.take(random.integers(len(album), size=128))
        maps = as_maps(torch.as_tensor(album.pixels[batch.rows]))
        optimizer.zero_grad()
        network(maps, labels=torch.as_tensor(batch.labels)).loss.backward()
        optimizer.step()
    with torch.no_grad():
        logits = [
            network.eval()(as_maps(torch.as_tensor(each))).logits for each in batches(held_out)
        ]
    return (torch.cat(logits).argmax(1).numpy() == held_out.labels).mean()


def main(folder):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    features = Features.load(folder)
    bar = stock_resnet(features)
    print(f"stock ResNet-18: {bar:.3f} in {SECONDS} CPU seconds", flush=True)
    for epochs in 1, 2, 4:
        model, start = (
            AttentionCNN(AttentionCNN.Settings(epochs=epochs, device="cpu"), features.training),
            time.process_time(),
        )
        model.fit(Trial())
        seconds = time.process_time() - start
        accuracy = metrics.score(model, features, "validation").overall()["accuracy"]
        print(f"attention_cnn, epochs: {epochs}: {accuracy:.3f} in {seconds:.0f} CPU seconds")
        if accuracy >= bar:
            break


if __name__ == "__main__":
    main(Path(sys.argv[1]))
