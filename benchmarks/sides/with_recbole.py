import sys
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import protocol
import torch
from recbole.config import Config
from recbole.data import create_dataset, data_preparation
from recbole.data.interaction import Interaction
from recbole.model.general_recommender import NeuMF
from recbole.trainer import Trainer
from recbole.utils import init_seed


def neumf(clocks, negatives, **settings):
    events = pd.read_csv("history.csv")
    Path("log").mkdir(exist_ok=True)
    header = ["user_id:token", "item_id:token"]
    events[["user", "item"]].to_csv("log/log.inter", sep="\t", header=header, index=False)
    settings |= {
        "data_path": ".",
        "use_gpu": False,
        "eval_args": {"split": {"RS": [1, 0, 0]}},
        "train_neg_sample_args": {"distribution": "uniform", "sample_num": negatives},
    }
    del sys.argv[1:]  # RecBole reads settings from them
    config = Config("NeuMF", "log", config_dict=settings)
    init_seed(0, True)
    dataset = create_dataset(config)
    loader = data_preparation(config, dataset)[0]
    trainer = Trainer(config, model := NeuMF(config, loader._dataset))
    users = dataset.token2id("user_id", list(map(str, np.unique(events["user"]))))
    seen = loader._dataset.inter_matrix("csr")
    for epoch in count():
        with clocks.fitting():
            trainer._train_epoch(loader, epoch)
        with clocks.ranking():
            lists = np.array([top(model.eval(), user, seen[user].indices) for user in users])
        clocks.report(dataset.id2token("item_id", lists).astype(int))


@torch.no_grad()
def top(model, user, seen):
    items = torch.arange(model.n_items)
    scores = model.predict(Interaction({"user_id": torch.full_like(items, user), "item_id": items}))
    scores[[0, *seen]] = -torch.inf
    return scores.topk(protocol.K).indices.numpy()


def neural(clocks):
    neumf(clocks, 4)


def ncf(clocks, negatives):
    """The sizes of bakeoff's `ncf`. RecBole's batch size counts the negatives."""
    neumf(clocks, negatives, mlp_hidden_size=[32, 16], train_batch_size=1024 * (1 + negatives))


protocol.main(neural, ncf)
