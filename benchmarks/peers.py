"""Races RecBole, RecTools and implicit on MovieLens, one thread each, and prints the ratios.

    python benchmarks/peers.py [RACE...]

Each side learns from the first 85% of each user's events, in a process of its own, and its lists
are scored here on the rest. bakeoff's models have their default settings.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import generated
import numpy as np
import pandas as pd
from environments import python_of
from ruamel.yaml import YAML
from sides.protocol import MARK, K

from bakeoff.components.tasks.recommend.metrics import measure
from bakeoff.components.tasks.recommend.ranking import Lists
from bakeoff.components.tasks.recommend.split import cut_points

HERE = Path(__file__).parent
ONE_THREAD = {f"{each}_NUM_THREADS": "1" for each in ("OMP", "OPENBLAS", "MKL")}
NDCG_BAR = 0.097
MOST_SECONDS = 120  # of fitting, for a side that has not got there


@dataclass(frozen=True)
class Lap:
    fit: float  # seconds so far
    rank: float
    items: np.ndarray
    peak_mb: float


class Track:
    def __init__(self, folder):
        self.folder = folder
        example = YAML(typ="safe").load(HERE.parent / "params.yaml")["datasets"]["movies"]
        features = generated.staged(folder, example)
        whole, self.n_items = features.everything.histories, features.everything.n_items
        cuts = cut_points(whole, features.facts.split)[1]
        self.past, self.future = whole.take(whole.users, stop=cuts), whole.take(whole.users, cuts)
        replace(features.everything, histories=self.past).save(folder / "corpus")
        events = {"user": self.past.rows, "item": self.past.items, "time": self.past.places}
        pd.DataFrame(events).to_csv(folder / "history.csv", index=False)

    def ndcg(self, lap):
        rows, ranks = np.divmod(np.arange(lap.items.size), K)
        lists = Lists(rows, ranks, lap.items.ravel(), -ranks)
        return measure(lists, self.future, self.n_items, K).per_user["ndcg"].mean()

    def run(self, side, *job, until=lambda laps: False):
        command = [python_of(side), HERE / f"sides/with_{side}.py", *map(str, job)]
        options = {"cwd": self.folder, "env": os.environ | ONE_THREAD, "text": True}
        laps, log = [], self.folder / f"{side}.log"
        with (
            log.open("w") as errors,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, **options) as process,
        ):
            for line in process.stdout:
                if line.startswith(MARK):
                    lap = json.loads(line.removeprefix(MARK))
                    laps.append(Lap(**lap | {"items": np.array(lap["items"])}))
                    if until(laps) or laps[-1].fit > MOST_SECONDS:
                        process.kill()
                        return laps
        assert process.returncode == 0, log.read_text()
        return laps

    def time_to(self, bar, side, job):
        last = self.run(side, job, until=lambda laps: self.ndcg(laps[-1]) >= bar)[-1]
        print(f"  {side}: NDCG@10 {self.ndcg(last):.3f} after {last.fit:.1f} s")
        return last.fit


def show(work, ours, theirs, unit="s"):
    print(f"{work}: {ours:,.2f} {unit} against {theirs:,.2f}, {theirs / ours:.1f}x", flush=True)


def neural(track):
    ours = track.time_to(NDCG_BAR, "bakeoff", "sequential")
    show(f"To NDCG@10 {NDCG_BAR}", ours, track.time_to(NDCG_BAR, "recbole", "neural"))


def ncf(track):
    for negatives in 4, 24:
        ours, theirs = (
            track.run(side, "ncf", negatives, until=lambda laps: len(laps) == 3)
            for side in ("bakeoff", "recbole")
        )
        epochs = ((laps[2].fit - laps[0].fit) / 2 for laps in (ours, theirs))
        show(f"An NCF epoch of {len(track.past.items):,} events, {negatives} negatives", *epochs)
    show("NCF top 10 for all", *(min(lap.rank for lap in laps) for laps in (ours, theirs)))


def sequential(track):
    best = max(track.run("rectools", "sequential"), key=track.ndcg)
    ours = track.time_to(track.ndcg(best), "bakeoff", "sequential")
    show(f"To SASRec's best NDCG@10, {track.ndcg(best):.3f}", ours, best.fit)


def ease(track):
    (ours,), (theirs,) = track.run("bakeoff", "ease"), track.run("rectools", "ease")
    print(f"  NDCG@10 {track.ndcg(ours):.3f} against {track.ndcg(theirs):.3f}")
    show("EASE, fit and top 10", ours.fit + ours.rank, theirs.fit + theirs.rank)
    show("EASE, peak memory", ours.peak_mb, theirs.peak_mb, "MB")


def vectors(track):
    for items in track.n_items, 50_000:
        ours, theirs = (track.run(side, "vectors", items) for side in ("bakeoff", "implicit"))
        assert (ours[0].items == theirs[0].items).mean() > 0.999  # but for rounding
        times = (min(lap.rank for lap in laps) for laps in (ours, theirs))
        show(f"Top 10 of {items:,} items for 20,000 users", *times)


if __name__ == "__main__":
    races = {race.__name__: race for race in (neural, ncf, sequential, ease, vectors)}
    with TemporaryDirectory() as scratch:
        movies = Track(Path(scratch))
        for name in sys.argv[1:] or races:
            races[name](movies)
