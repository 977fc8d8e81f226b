"""Plans real trips from their start, end and length, each with a model that has not seen it.

    python benchmarks/trips.py FOLDER ANSWER.csv

FOLDER has queries.csv (city, trajID, start, end, stops, fold) and, for each city, places-CITY.csv
and visits-CITY.csv (with a fold too), in the format of Chen, Ong and Xie (2016). For each fold, the
project that `bakeoff init` proposes is run without that fold's visits, on its models that are not
neural. The answer has each trip's places in order.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from ruamel.yaml import YAML

from bakeoff.components.project import Project
from bakeoff.components.stages import run_stage
from bakeoff.components.tasks.saved import load_answers
from bakeoff.scaffold.entries import proposed_entries

KINDS = {"ease", "item_knn", "content", "popularity", "recent", "blend"}


def champion(folder: Path, visits: pd.DataFrame, places: Path):
    visits.to_csv(folder / "visits.csv", index=False)
    sources = {"data": str(folder / "visits.csv"), "items": str(places)}
    params = proposed_entries(folder, "city", "recommend", sources, {})
    params["models"] = {
        key: each for key, each in params["models"].items() if each["kind"] in KINDS
    }
    project = Project(folder)
    YAML().dump(params, project.params_file)
    run_stage(project, "check")
    for stage in "fetch", "ingest", "features", "train", "evaluate", "refit":
        for name in params["models"] if stage == "train" else ["city"]:
            run_stage(project, stage, name)
    return load_answers(project.outputs("city").refit)


def main(data: Path, out: Path) -> None:
    queries, rows = pd.read_csv(data / "queries.csv", dtype={"start": str, "end": str}), []
    for (city, fold), trips in queries.groupby(["city", "fold"]):
        visits = pd.read_csv(data / f"visits-{city}.csv").query(f"fold != {fold}")
        with TemporaryDirectory() as folder:
            answers = champion(Path(folder), visits, data / f"places-{city}.csv")
        for trip in trips.itertuples():
            ends = {"start": trip.start, "end": trip.end}
            route = answers.route(history=ends.values(), stops=trip.stops, **ends)
            rows.append((city, trip.trajID, " ".join(route["place"])))
    pd.DataFrame(rows, columns=["city", "trajID", "route"]).to_csv(out, index=False)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
