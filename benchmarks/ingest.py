"""Times ingesting and validating a long log, in processes of their own as the pipeline runs them.

python benchmarks/ingest.py [MILLIONS...]
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv


def write_log(file, events):
    random = np.random.default_rng(0)
    times = np.datetime64("2024-01-01") + random.integers(3 * 10**7, size=events).astype("m8[s]")
    columns = {
        "user": random.integers(100_000, size=events),
        "item": (50_000 * random.random(events) ** 3).astype(int),
        "rating": random.integers(1, 11, events) / 2,
        "time": times,
        "channel": pa.array(["web", "app"]).take(random.integers(2, size=events)),
    }
    csv.write_csv(pa.table(columns), file)


def run(folder, *stage):
    """Seconds, and peak resident GB."""
    start, peak = time.perf_counter(), 0
    command = [Path(sys.executable).with_name("bakeoff"), "stage", *stage]
    process = psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0, stage
    return time.perf_counter() - start, peak / 1e9


def main(sizes):
    for millions in sizes:
        with TemporaryDirectory() as folder:
            write_log(Path(folder, "log.csv"), int(millions * 1e6))
            events = {"source": "log.csv"} | {
                role: role for role in ("user", "item", "rating", "time")
            }
            params = {
                "datasets": {"log": {"task": "recommend", "events": events}},
                "models": {"naive": {"dataset": "log", "kind": "popularity"}},
            }
            Path(folder, "params.yaml").write_text(json.dumps(params))
            Path(folder, "dvc.yaml").touch()
            run(folder, "check")
            for stage in "fetch", "ingest", "validate":
                seconds, peak = run(folder, stage, "log")
                print(f"{millions:g} million, {stage}: {seconds:.1f} s, {peak:.2f} GB")


if __name__ == "__main__":
    main([float(each) for each in sys.argv[1:]] or [1, 10])
