"""Small data whose right answers are known by construction."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from bakeoff.components.nn.progress import Trial
from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.components.stages import run_stage
from bakeoff.components.tasks import TASKS
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.recommend.histories import Histories
from bakeoff.components.tasks.saved import load_answers, save_model

GENRES = ["comedy", "horror", "western", "musical"]
COLOURS = ["red", "green", "blue", "yellow"]
N_ITEMS = 120
EVENTS = {
    "source": "events.csv",
    "user": "user",
    "item": "item",
    "rating": "rating",
    "time": "time",
}
ITEMS = {"source": "items.csv", "item": "item", "title": "title", "tags": {"genre": "|"}}
IMAGES = {"source": "posters", "height": 16, "width": 12}


def genre_of(item):
    return GENRES[int(item.removeprefix("i")) % len(GENRES)]


def events(planted=True, users=240, length=14, seed=0, flatness=30):
    """With `planted`, user n keeps to genre n % 4 and to its earlier items. Else it is noise."""
    random, rows = np.random.default_rng(seed), []
    numbers = np.arange(N_ITEMS)
    for user in range(users):
        appeal = np.where(numbers % 4 == user % 4, 1, 0.01) / (numbers + flatness)
        items = random.choice(numbers, length, False, appeal / appeal.sum() if planted else None)
        for step, item in enumerate(random.permutation(items)):
            rows.append((f"{user:03}", f"i{item}", random.integers(1, 6), 1_700_000_000 + step))
    return pd.DataFrame(rows, columns=["user", "item", "rating", "time"])


def ratings(planted=True):
    """Random items. With `planted`, a user rates one genre about 4.5 and the rest about 2."""
    table = events(planted=False, length=40)
    favourite = table["item"].map(genre_of) == table["user"].map(lambda user: GENRES[int(user) % 4])
    wobble = np.random.default_rng(0).integers(-1, 2, len(table)) / 2
    return table.assign(rating=2 + 2.5 * favourite + wobble) if planted else table


def items():
    ids = [f"i{number}" for number in range(N_ITEMS)]
    genres = [genre_of(item) for item in ids]
    titles = [f"A {genre} called {item}" for item, genre in zip(ids, genres, strict=True)]
    return pd.DataFrame({"item": ids, "title": titles, "genre": genres})


def write_posters(folder):
    folder.mkdir()
    for number in range(N_ITEMS):
        Image.new("RGB", (12, 18), COLOURS[number % 4]).save(folder / f"i{number}.png")


def write_project(folder, table=None, models=None, item_table=None, task="recommend", **dataset):
    """A dataset called `shop`. It has no DVC repository, so its stages are run by `run_stages`."""
    (events() if table is None else table).to_csv(folder / "events.csv", index=False)
    (items() if item_table is None else item_table).to_csv(folder / "items.csv", index=False)
    models = models or {"naive": {"kind": "bias" if task == "rate" else "popularity"}}
    return project_of(folder, {"task": task, "events": EVENTS, "items": ITEMS} | dataset, models)


def run_stages(project, last):
    """Run the real stages in this process, in order, up to `last`."""
    shutil.rmtree(project.outputs("shop").folder, ignore_errors=True)  # as DVC would
    run_stage(project, "check")
    stages = ["fetch", "ingest", "validate", "features", "train", "evaluate", "refit", "register"]
    for stage in stages[: stages.index(last) + 1]:
        for name in read_params(project).entries if stage == "train" else ["shop"]:
            run_stage(project, stage, name)
    return project.outputs("shop")


def features(folder, table=None, **dataset):
    project = write_project(folder, table, **dataset)
    run_stages(project, "ingest")
    run_stage(project, "features", "shop")
    return (
        read_params(project).dataset().task.features.Features.load(project.outputs("shop").features)
    )


def histories(*lists):
    flat = np.array([item for each in lists for item in each], np.int64)
    lengths = np.array([len(each) for each in lists])
    return Histories.plain(np.arange(len(lists)), lengths, flat)


def project_of(folder, dataset, models):
    """Any task's dataset, called `shop` like the rest."""
    models = {name: {"dataset": "shop"} | model for name, model in models.items()}
    (folder / "params.yaml").write_text(
        json.dumps({"datasets": {"shop": dataset}, "models": models})
    )
    (folder / "dvc.yaml").touch()
    return Project(folder)


def features_of(folder, dataset):
    task = TASKS[dataset["task"]]
    project = project_of(folder, dataset, {"any": {"kind": next(iter(task.models))}})
    run_stages(project, "ingest")
    run_stage(project, "features", "shop")
    return task.features.Features.load(project.outputs("shop").features)


def fitted(task, kind, features, **settings):
    model_class = Kind.find(TASKS[task], kind, Path()).model_class
    model = model_class(model_class.Settings(**settings), features.training)
    model.fit(Trial())
    model.calibrate(features)
    return model


def reloaded(task, kind, model, folder):
    save_model(model, Kind.find(TASKS[task], kind, Path()), folder)
    return load_answers(folder)
