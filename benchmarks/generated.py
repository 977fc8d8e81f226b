"""Made-up data of a realistic shape for each task, taken through the real stages to features."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.components.stages import run_stage
from bakeoff.components.tasks import TASKS

GROUPS = 12  # of users, items, records and pictures: the structure that there is to learn


def features(task: str, folder: Path):
    folder.mkdir(parents=True)
    random = np.random.default_rng(0)
    write = {"complete": _records, "classify": _pictures}.get(task, _log)
    return staged(folder, {"task": task} | write(folder, random, task))


def staged(folder: Path, dataset: dict):
    kind = next(iter(TASKS[dataset["task"]].models))
    params = {"datasets": {"d": dataset}, "models": {"m": {"dataset": "d", "kind": kind}}}
    project = Project(folder)
    project.params_file.write_text(json.dumps(params))
    run_stage(project, "check")
    for stage in "fetch", "ingest", "features":
        run_stage(project, stage, "d")
    return read_params(project).dataset().task.features.Features.load(project.outputs("d").features)


def tastes(random: np.random.Generator, users: int, items: int, events: int) -> dict:
    """Each user favours one group of items, and each group has a long tail."""
    user = random.integers(users, size=events)
    rank = (items // GROUPS * random.random(events) ** 3).astype(int)
    liked = random.random(events) < 0.7
    item = rank * GROUPS + np.where(liked, user % GROUPS, random.integers(GROUPS, size=events))
    rating = 2 + 2 * liked + random.integers(2, size=events)
    return {"user": user, "item": item, "rating": rating, "time": np.arange(events)}


def _log(folder: Path, random: np.random.Generator, task: str) -> dict:
    items = 6000
    log = tastes(random, 3000, items, 150_000)
    pd.DataFrame(log).to_parquet(folder / "events.parquet")
    numbers = np.arange(items)
    titles = [f"word{each % GROUPS} word{each % 97} word{each % 501}" for each in numbers]
    table = pd.DataFrame({"item": numbers, "title": titles, "genre": numbers % GROUPS})
    table.to_parquet(folder / "items.parquet")
    settings = {
        "events": {"source": "events.parquet"} | {role: role for role in log},
        "items": {
            "source": "items.parquet",
            "item": "item",
            "title": "title",
            "tags": {"genre": "|"},
        },
    }
    if task == "profile":
        return settings | {"category": "genre"}
    (folder / "posters").mkdir()
    for number in numbers[::2]:
        picture(random, number % GROUPS).save(folder / f"posters/{number}.png")
    return settings | {"images": {"source": "posters"}}


def records(random: np.random.Generator, rows: int) -> pd.DataFrame:
    group = random.integers(GROUPS, size=rows)
    fields = {f"f{size}": group * size + random.integers(size, size=rows) for size in (1, 2, 5, 10)}
    table = pd.DataFrame(
        fields | {"shift": np.arange(rows) // 7 % 3, "amount": random.normal(group)}
    )
    return table.mask(random.random(table.shape) < 0.05)


def _records(folder: Path, random: np.random.Generator, task: str) -> dict:
    (table := records(random, 50_000)).to_parquet(folder / "records.parquet")
    roles = {"categories": list(table.columns.drop("amount")), "numbers": ["amount"]}
    return {"records": {"source": "records.parquet", **roles}}


def _pictures(folder: Path, random: np.random.Generator, task: str) -> dict:
    for number in range(4000):
        (folder / f"pictures/{number % GROUPS}").mkdir(parents=True, exist_ok=True)
        picture(random, number % GROUPS).save(folder / f"pictures/{number % GROUPS}/{number}.png")
    return {"images": {"source": "pictures", "size": 32}}


def picture(random: np.random.Generator, group: int) -> Image.Image:
    stripes = np.sin(np.arange(32) * (1 + group) / 5 + 6 * random.random())[:, None, None]
    return Image.fromarray(
        (100 + 20 * stripes + random.integers(100, size=(32, 32, 3))).astype("u1")
    )
