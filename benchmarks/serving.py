"""Loads `bakeoff serve` across a rollback and a promotion, and times it beside MLflow's server.

    python benchmarks/serving.py PROJECT

It works on a copy of a project that has run the `movies` example.
"""

import json
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from loopback import ask, connect, server
from ruamel.yaml import YAML

import bakeoff

NAME = "movies"
REQUESTS, CLIENTS, TIMED = 10_000, 4, 500


def latencies(port, path, bodies):
    connection, times = connect(port), []
    for body in bodies:
        start = time.perf_counter()
        status, content = ask(connection, path, body)
        times.append(1000 * (time.perf_counter() - start))
        assert status == 200, content
    return np.percentile(times[20:], [50, 99])


def under_load(port, path, users):
    """The clients go on until both changes have been made, and there are enough requests."""
    seen, changing = Counter(), True

    def client(number):
        connection, own = connect(port), Counter()
        while changing or own.total() < REQUESTS / CLIENTS:
            status, content = ask(
                connection, path, {"user": users[(number + own.total()) % len(users)]}
            )
            own[status, json.loads(content).get("version")] += 1
        return own

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, number) for number in range(CLIENTS)]
        try:
            for arguments in ["rollback"], ["promote", "--version", "1"]:
                change(*arguments)
                time.sleep(6)
        finally:
            changing = False
    return sum((each.result() for each in clients), seen)


def add_a_predecessor():
    """A version of `ease` alone is live for a moment, and then version 1 again."""
    params = YAML(typ="safe").load(Path("params.yaml"))
    params["datasets"] = {NAME: params["datasets"][NAME]}
    params["models"] = {"ease": {"dataset": NAME, "kind": "ease"}}
    YAML().dump(params, Path("params.yaml"))
    subprocess.run(["dvc", "repro", "-q"], check=True, capture_output=True)
    change("promote")
    change("promote", "--version", "1")


def change(*arguments):
    subprocess.run(["bakeoff", *arguments], check=True, stdout=subprocess.DEVNULL)


def main():
    add_a_predecessor()
    users = list(np.resize(bakeoff.load().corpus.user_ids, TIMED))
    mlflow = "mlflow", "models", "serve", "-m", f"models:/{NAME}@champion", "--env-manager", "local"
    with server(*mlflow) as port:
        theirs = latencies(
            port, "/invocations", [{"dataframe_records": [{"user": each}]} for each in users]
        )
    with server("bakeoff", "serve") as port:
        ours = latencies(port, f"/{NAME}/recommend", [{"user": each} for each in users])
        for label, (median, slow) in ("bakeoff serve", ours), ("mlflow models serve", theirs):
            print(f"{label}: median {median:.1f} ms, p99 {slow:.1f} ms")
        seen = under_load(port, f"/{NAME}/recommend", users)
        print("requests by status and version:", dict(seen))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(shutil.copytree(sys.argv[1], f"{scratch}/copy")):
        main()
