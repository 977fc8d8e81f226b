"""Small atlases, made through the real stages."""

import numpy as np
import pandas as pd

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.recommend.models.popularity import Popularity
from bakeoff.components.tasks.recommend.queries import Answers
from tests import synthetic

ITEMS = {"source": "items.csv", "item": "item", "title": "title"}
HOURS = {"category": "kind", "stay": "stay", "opens": "opens", "closes": "closes"}
ON_FOOT = HOURS | {"lat": "lat", "lon": "lon"}


def places(count, seed=0):
    random = np.random.default_rng(seed)
    opens = random.integers(7, 13, count)
    return pd.DataFrame(
        {
            "item": [f"i{number}" for number in range(count)],
            "title": [f"<Place {number}>" for number in range(count)],
            "kind": [["park", "museum"][number % 2] for number in range(count)],
            "lat": 50 + random.random(count) / 40,
            "lon": 10 + random.random(count) / 25,
            "stay": random.integers(2, 9, count) * 10,
            "opens": [f"{hour}:00" for hour in opens],
            "closes": [f"{hour}:30" for hour in opens + random.integers(2, 8, count)],
        }
    )


def answers(folder, table, settings=ON_FOOT, events=None):
    """From the popularity model, to which a lower number is a more popular place."""
    visits = [
        (user, f"i{item}", 1, item)
        for user in range(40)
        for item in range(3 + user % len(table))
        if item < len(table)
    ]
    events = (
        pd.DataFrame(visits, columns=["user", "item", "rating", "time"])
        if events is None
        else events
    )
    features = synthetic.features(folder, events, item_table=table, items=ITEMS, places=settings)
    model = Popularity(Popularity.Settings(), features.everything)
    model.fit(Trial())
    return Answers(model)
