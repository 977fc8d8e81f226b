"""Times the `complete` task: beside HyperImpute, on a long file, and with its blocks folded.

    python benchmarks/completion.py FOLDER

FOLDER has a train.csv and a holes.csv, all of categories.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import generated
import pandas as pd
import psutil
import torch
from environments import python_of

from bakeoff.components.nn.repconv import RepConvBlock
from bakeoff.components.sources.reader import read_verbatim
from bakeoff.components.sources.writer import writing
from bakeoff.components.stages.meter import metered
from bakeoff.components.stages.train import judged_trial
from bakeoff.components.tasks.complete import COMPLETE
from bakeoff.components.tasks.complete.models.repconv_rnn_ae import RepConvRNNAE
from bakeoff.components.tasks.complete.queries import Answers

PEER = """
import sys, time, pandas as pd
from hyperimpute.plugins.imputers import Imputers
tables = [pd.read_csv(f"{sys.argv[1]}/{name}.csv", dtype=str) for name in ("train", "holes")]
codes = pd.concat(tables, ignore_index=True).apply(lambda cells: pd.factorize(cells)[0])
imputer = Imputers().get(
    "hyperimpute",
    class_threshold=200, baseline_imputer=2, n_inner_iter=3, select_model_by_iteration=False,
)
start = time.process_time()
imputer.fit_transform(codes.mask(codes < 0))
print(time.process_time() - start)
"""


def fit_and_fill(data, holes, scratch):
    """CPU seconds from the file to the filled table, with validation and calibration."""
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # the first one imports much more
    start = time.process_time()
    records = {"source": str(data.resolve() / "train.csv"), "categories": list(holes)}
    features = generated.staged(scratch, {"task": "complete", "records": records})
    model = RepConvRNNAE(RepConvRNNAE.Settings(device="cpu"), features.training)
    model.fit(judged_trial(COMPLETE, model, features, seed=0))
    model.calibrate(features)
    Answers(model).complete(holes)
    return Answers(model), time.process_time() - start


def long_file(answers, holes, rows, scratch):
    with writing(scratch / "long.csv") as sink:
        for _ in range(rows // len(holes) + 1):
            sink.add(holes)
    before = psutil.Process().memory_info().rss / 1e6
    with (
        metered() as usage,
        writing(scratch / "a.csv") as table,
        writing(scratch / "b.csv") as cells,
    ):
        done = 0
        for part in answers.stream(read_verbatim(scratch / "long.csv"), "long.csv"):
            table.add(part.table)
            cells.add(part.cells)
            done += len(part.table)
    print(
        f"{done:,} rows from CSV to CSV: {done / usage.seconds:,.0f} a second, "
        f"at most {usage.peak_memory_mb:,.0f} MB (from {before:,.0f})"
    )


@torch.no_grad()
def folding(channels):
    blocks = torch.nn.Sequential(*(RepConvBlock(channels) for _ in range(5)))
    maps = torch.randn(256, channels, 32)
    before = min(repeat(lambda: blocks(maps), number=10, repeat=5))
    for block in blocks:
        block.fold()
    after = min(repeat(lambda: blocks(maps), number=10, repeat=5))
    print(f"five RepConv blocks of {channels} channels: {before / after:.2f} times as fast folded")


def main(data):
    holes, threads = pd.read_csv(data / "holes.csv", dtype=str), torch.get_num_threads()
    with TemporaryDirectory() as scratch:
        torch.set_num_threads(1)
        answers, ours = fit_and_fill(data, holes, Path(scratch))
        print(f"fit and fill, one thread: {ours:.1f} CPU seconds")
        one = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        peer = [python_of("hyperimpute"), "-c", PEER, data]
        theirs = float(subprocess.check_output(peer, cwd=scratch, env=one).split()[-1])
        print(f"HyperImpute: {theirs:.1f} CPU seconds, {theirs / ours:.1f} times ours")
        torch.set_num_threads(threads)
        table = pd.concat([holes] * 40)
        seconds = min(repeat(lambda: answers.complete(table), number=1, repeat=2))
        print(f"a DataFrame, {threads} threads: {len(table) / seconds:,.0f} rows a second")
        for rows in 300_000, 3_000_000:
            long_file(answers, holes, rows, Path(scratch))
    for preset in None, "paper":
        folding(RepConvRNNAE.Settings(preset=preset).channels)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
