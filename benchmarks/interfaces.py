"""Times the examples' pipeline, and each query through each interface, small and large.

    python benchmarks/interfaces.py FOLDER

FOLDER becomes a project with all the examples. If it is one already, only what is stale is redone.
A command's time is from a cold start. The other interfaces have their model loaded.
"""

import base64
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from timeit import repeat

import mlflow
import numpy as np
import pandas as pd
from loopback import ask, connect, free_port, server

import bakeoff
from bakeoff.components.sources.examples import example_pictures, example_table


@dataclass(frozen=True)
class Query:
    dataset: str
    verb: str
    size: str
    arguments: list[str]
    python: Callable
    frame: pd.DataFrame  # for the pyfunc
    bodies: list[dict]  # for HTTP, one request after another


def sh(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def seconds(work, times=3):
    return float(np.median(repeat(work, number=1, repeat=times)))


def saved(table, name):
    table.to_csv(name, index=False)
    return name


def for_users(dataset, verb, users):
    frame = pd.DataFrame({"user": users})
    return Query(
        dataset,
        verb,
        f"{len(users):,} users",
        ["--users", saved(frame, "users.csv")],
        lambda answers: getattr(answers, verb)(users),
        frame,
        frame.to_dict("records"),
    )


def queries():
    for count in 1, 671:
        yield for_users("movies", "recommend", [str(each + 1) for each in range(count)])
    item = pd.DataFrame({"item": ["1"]})
    yield Query(
        "movies", "similar", "1 item", ["1"], lambda a: a.similar("1"), item, [{"items": ["1"]}]
    )
    city = bakeoff.load("pink-line").corpus
    for count in 1, len(city.user_ids):
        yield for_users("pink-line-types", "profile", list(city.user_ids[:count]))
    for count in 1, 100_000:
        ids = {"user": city.user_ids, "item": city.catalogue.ids}
        pairs = pd.DataFrame({role: np.resize(each, count) for role, each in ids.items()})
        yield Query(
            "pink-line",
            "rate",
            f"{count:,} pairs",
            [saved(pairs, "pairs.csv")],
            lambda answers, pairs=pairs: answers.rate(pairs),
            pairs,
            [{"pairs": pairs.to_dict("records")}],
        )
    for budget in "3h", "10h":
        day = {"user": city.user_ids[0], "start": "PK01", "budget": budget}
        flags = [word for key, value in day.items() for word in (f"--{key}", value)]
        route = lambda answers, day=day: answers.route(**day)  # noqa: E731
        yield Query("pink-line", "route", budget, flags, route, pd.DataFrame([day]), [day])
    strikes = example_table("example:strikes").drop(columns="remarks").astype("str")
    for count in 1, 100_000:
        rows = strikes.sample(count, replace=True, random_state=0, ignore_index=True)
        cells = rows.astype(object).where(rows.notna(), None)
        yield Query(
            "strikes",
            "complete",
            f"{count:,} rows",
            [saved(rows, "rows.csv")],
            lambda answers, rows=rows: answers.complete(rows),
            cells,
            [{"rows": cells.to_dict("records")}],
        )
    digits = [content for _, content in example_pictures("example:digits")]
    for count in 1, 10_000:
        files = list(islice(cycle(digits), count))
        (folder := Path(f"pictures-{count}")).mkdir(exist_ok=True)
        for number, content in enumerate(files):
            (folder / f"{number}.png").write_bytes(content)
        yield Query(
            "digits",
            "classify",
            f"{count:,} pictures",
            [str(folder)],
            lambda answers, files=files: answers.classify(files),
            pd.DataFrame({"image": files}),
            [{"images": [base64.b64encode(each).decode() for each in files]}],
        )


def time_query(query, port):
    name = query.dataset
    answers, pyfunc = bakeoff.load(name), mlflow.pyfunc.load_model(f"models:/{name}@champion")
    command = ["bakeoff", query.verb, *query.arguments, "--dataset", name, "--out", "answer.csv"]

    def over_http():
        connection = connect(port)
        for body in query.bodies:
            status, content = ask(connection, f"/{name}/{query.verb}", body)
            assert status == 200, content

    ways = [
        lambda: sh(*command),
        lambda: query.python(answers),
        lambda: pyfunc.predict(query.frame),
        over_http,
    ]
    times = " | ".join(f"{seconds(way):.3f}" for way in ways)
    print(f"| `{query.verb}` | {query.size} | {times} |", flush=True)


def time_deployment():
    ports = ["--prefect-port", str(free_port()), "--mlflow-port", str(free_port())]
    with subprocess.Popen(["bakeoff", "up", *ports], stdout=subprocess.PIPE, text=True) as up:
        try:
            assert any("Ctrl-C" in line for line in up.stdout)
            name = f"pipeline/{Path.cwd().name}"
            return seconds(lambda: sh("prefect", "deployment", "run", name, "--watch"), 1)
        finally:
            up.terminate()


def main(folder):
    params = Path(__file__).resolve().parents[1] / "params.yaml"
    if not folder.exists():
        sh("bakeoff", "init", folder, "--example", "movies")
        shutil.copyfile(params, folder / "params.yaml")
    os.chdir(folder)
    start = time.perf_counter()
    sh("dvc", "repro")
    print(f"dvc repro: {time.perf_counter() - start:.0f} s", flush=True)
    print(f"bakeoff --help: {seconds(lambda: sh('bakeoff', '--help')):.2f} s")
    print(f"dvc repro, with nothing to do: {seconds(lambda: sh('dvc', 'repro')):.1f} s")
    print(f"bakeoff run, with nothing to do: {seconds(lambda: sh('bakeoff', 'run'), 1):.1f} s")
    print(f"a deployment, with nothing to do: {time_deployment():.1f} s")
    print("| Query | Size | Command | Python | pyfunc | HTTP |")
    with server("bakeoff", "serve") as port:
        for query in queries():
            time_query(query, port)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
