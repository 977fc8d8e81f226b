"""Loads `bakeoff serve` across a rollback and a promotion, and times it beside MLflow's server.

    python benchmarks/serving.py PROJECT

The project needs one `recommend` dataset whose champion has a predecessor. It ends as it began.
"""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import psutil

import bakeoff
from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.flows.processes import stop

REQUESTS, CLIENTS, TIMED = 10_000, 4, 500


@contextmanager
def server(*command):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    process = psutil.Popen(
        [*command, "--port", str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        while process.poll() is None:
            with suppress(OSError):
                if ask(http.client.HTTPConnection("127.0.0.1", port), "/health")[0] == 200:
                    break
            time.sleep(0.5)
        yield port
    finally:
        stop(process)


def ask(connection, path, body=None):
    headers = {"Content-Type": "application/json"}
    connection.request("POST" if body else "GET", path, body and json.dumps(body).encode(), headers)
    answer = connection.getresponse()
    return answer.status, answer.read()


def latencies(port, path, bodies):
    connection, times = http.client.HTTPConnection("127.0.0.1", port), []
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
        connection, own = http.client.HTTPConnection("127.0.0.1", port), Counter()
        while changing or own.total() < REQUESTS / CLIENTS:
            status, content = ask(
                connection, path, {"user": users[(number + own.total()) % len(users)]}
            )
            own[status, json.loads(content).get("version")] += 1
        return own

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, number) for number in range(CLIENTS)]
        try:
            for command in "rollback", "promote":
                subprocess.run(["bakeoff", command], check=True, stdout=subprocess.DEVNULL)
                time.sleep(6)
        finally:
            changing = False
    return sum((each.result() for each in clients), seen)


def main(folder):
    os.chdir(folder)
    name = read_params(Project.find()).dataset().name
    users = list(np.resize(bakeoff.load().corpus.user_ids, TIMED))
    mlflow = "mlflow", "models", "serve", "-m", f"models:/{name}@champion", "--env-manager", "local"
    with server(*mlflow) as port:
        theirs = latencies(
            port, "/invocations", [{"dataframe_records": [{"user": each}]} for each in users]
        )
    with server("bakeoff", "serve") as port:
        ours = latencies(port, f"/{name}/recommend", [{"user": each} for each in users])
        for label, (median, slow) in ("bakeoff serve", ours), ("mlflow models serve", theirs):
            print(f"{label}: median {median:.1f} ms, p99 {slow:.1f} ms")
        print(
            "requests by status and version:", dict(under_load(port, f"/{name}/recommend", users))
        )


if __name__ == "__main__":
    main(sys.argv[1])
