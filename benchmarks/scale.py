"""Takes large generated data through every stage, and a tenth of it, with time and peak memory.

    python benchmarks/scale.py [events|records|pictures ...] [--shares 0.1 1] [--keep FOLDER]

The project is what `bakeoff init` proposes, with only the task's main network, for one epoch.
Memory is what a process holds privately: files that it maps cost none that cannot be taken back.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from generated import GROUPS, picture, records, tastes
from pyarrow import csv
from ruamel.yaml import YAML

from bakeoff.components.project import Project
from bakeoff.components.tasks.results import Evaluation

STAGES = ["fetch", "ingest", "validate", "features", "train", "evaluate", "refit", "register"]


def write_events(folder, share, random):
    users, items, events = (int(share * each) for each in (100_000, 50_000, 10_000_000))
    log = tastes(random, users, items, events)
    log["time"] = np.datetime64("2024-01-01") + (3 * log["time"]).astype("m8[s]")
    csv.write_csv(pa.table(log), folder / "log.csv")
    numbers = np.arange(items)
    titles = [f"word{each % 97} word{each % 501} number{each}" for each in numbers]
    table = {"item": numbers, "title": titles, "genre": [f"g{each % GROUPS}" for each in numbers]}
    pd.DataFrame(table).to_csv(folder / "items.csv", index=False)
    return "hybrid", ["--task", "recommend", "--data", "log.csv", "--items", "items.csv"]


def write_records(folder, share, random):
    records(random, int(share * 1_000_000)).to_csv(folder / "records.csv", index=False)
    return "repconv_rnn_ae", ["--task", "complete", "--data", "records.csv"]


def write_pictures(folder, share, random):
    """Decoded, they are 3 GB."""
    for number in range(int(share * 60_000)):
        (place := folder / f"pictures/{number % GROUPS}").mkdir(parents=True, exist_ok=True)
        picture(random, number % GROUPS).resize((128, 128)).save(place / f"{number}.jpg")
    return "attention_cnn", ["--task", "classify", "--data", "pictures"]


def run(folder, *arguments):
    start, peak, log = time.perf_counter(), 0, folder / "log.txt"
    with log.open("a") as said:
        process = psutil.Popen(["bakeoff", *arguments], cwd=folder, stdout=said, stderr=said)
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
            time.sleep(0.02)
    assert process.returncode == 0, log.read_text()
    seconds = time.perf_counter() - start
    print(f"  {' '.join(arguments[:2])}: {seconds:.1f} s, {peak / 1e9:.2f} GB", flush=True)


def measure(write, share, folder):
    folder.mkdir(parents=True)
    kind, flags = write(folder, share, np.random.default_rng(0))
    run(folder, "init", ".", "--name", "d", *flags)
    params = YAML().load(folder / "params.yaml")
    entry = next(each for each in params["models"].values() if each["kind"] == kind)
    params["models"] = {"d": dict(entry) | {"epochs": 1}}
    if kind == "attention_cnn":
        params["datasets"]["d"]["images"]["size"] = 128
    YAML().dump(params, folder / "params.yaml")
    run(folder, "stage", "check")
    for stage in STAGES:
        run(folder, "stage", stage, "d")
    found = Evaluation.read(Project(folder).outputs("d").evaluation)
    print(
        f"  one epoch: {found.winner.training.fits[0].seconds:.0f} s; test {found.metric} "
        f"{found.winner.test.metrics[found.metric]}, and {found.naive_on_test:.4f} if naive"
    )


if __name__ == "__main__":
    writers = {"events": write_events, "records": write_records, "pictures": write_pictures}
    parser = argparse.ArgumentParser()
    parser.add_argument("kinds", nargs="*", default=list(writers))
    parser.add_argument("--shares", nargs="+", type=float, default=[0.1, 1])
    parser.add_argument("--keep", type=Path)
    asked = parser.parse_args()
    for name in asked.kinds:
        for share in asked.shares:
            print(f"{name}, {share:.0%}", flush=True)
            with TemporaryDirectory() as scratch:
                measure(writers[name], share, Path(asked.keep or scratch, f"{name}-{share:g}"))
