import numpy as np
import pandas as pd
import protocol
from rectools.dataset import Dataset
from rectools.models import EASEModel

events = pd.read_csv("history.csv").set_axis(["user_id", "item_id", "datetime"], axis=1)
dataset = Dataset.construct(events.assign(weight=1))


def rank(clocks, model):
    with clocks.ranking():
        lists = model.recommend(np.unique(events["user_id"]), dataset, protocol.K, True)
    clocks.report(lists.sort_values(["user_id", "rank"])["item_id"].to_numpy())


def ease(clocks):
    with clocks.fitting():
        model = EASEModel(regularization=200).fit(dataset)
    rank(clocks, model)


def sequential(clocks):
    from rectools.models import SASRecModel

    model = SASRecModel(
        n_factors=64, n_heads=2, session_max_len=50, batch_size=64, lr=0.003, deterministic=True
    )
    while True:
        with clocks.fitting():
            model.fit_partial(dataset, 2, 2)
        rank(clocks, model)


protocol.main(ease, sequential)
