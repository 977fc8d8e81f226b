"""Records whose right answers are known by construction."""

import numpy as np
import pandas as pd

from tests import synthetic

RECORDS = {
    "source": "records.csv",
    "categories": ["zone", "district", "shift", "dice"],
    "numbers": ["cost"],
}


def table(rows=1500, planted=True, seed=0):
    """A zone tells its district and roughly its cost. Shifts come in runs. The dice are noise."""
    random = np.random.default_rng(seed)
    zones = random.integers(12, size=rows)
    made = pd.DataFrame(
        {
            "id": [f"r{number}" for number in range(rows)],
            "zone": [f"{zone:03}" for zone in zones],
            "district": [f"D{zone % 4}" for zone in zones],
            "shift": np.array(["early", "late", "night"])[np.arange(rows) // 10 % 3],
            "dice": [f"face {face}" for face in random.integers(4, size=rows)],
            "cost": [f"{cost:.1f}" for cost in 10 * zones + random.normal(size=rows)],
        }
    )
    return made if planted else made.apply(lambda column: random.permutation(column))


def holed(made, share=0.3):
    hidden = np.random.default_rng(1).random(made.shape) < share
    return made.mask(hidden & made.columns.isin([*RECORDS["categories"], "cost"]))


def features(folder, made=None, **records):
    (table() if made is None else made).to_csv(folder / "records.csv", index=False)
    return synthetic.features_of(folder, {"task": "complete", "records": RECORDS | records})


def fit(kind, features, **settings):
    small = {"epochs": 6, "width": 32, "device": "cpu"}
    neural = kind in ("repconv_rnn_ae", "autoencoder", "gain")
    return synthetic.fitted("complete", kind, features, **(small | settings if neural else {}))
