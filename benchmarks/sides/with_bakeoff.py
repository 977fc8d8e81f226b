import time
from pathlib import Path

import numpy as np
import protocol

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks import TASKS
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Histories
from bakeoff.components.tasks.recommend.ranking import top_k


def unfitted(kind, **settings):
    model_class = Kind(TASKS["recommend"], kind).model_class
    return model_class(model_class.Settings(**settings), Corpus.load(Path("corpus")))


def rank(clocks, model):
    with clocks.ranking():
        lists = top_k(model.score, model.data.histories, model.data.n_items, protocol.K)
    clocks.report(lists.items)


def network(clocks, kind, **settings):
    import torch

    torch.optim.Adam([torch.zeros(1, requires_grad=True)])  # the first one imports much more
    model, start = unfitted(kind, device="cpu", **settings), time.perf_counter()

    def judge():
        nonlocal start
        clocks.fit += time.perf_counter() - start
        rank(clocks, model)
        start = time.perf_counter()
        return clocks.fit  # which always rises, so that training goes on

    model.fit(Trial(judge=judge))


def sequential(clocks):
    network(clocks, "birnn")


def ncf(clocks, negatives):
    network(clocks, "ncf", negatives=negatives)


def ease(clocks):
    model = unfitted("ease")
    with clocks.fitting():
        model.fit(Trial())
    rank(clocks, model)


def vectors(clocks, n_items):
    users, items, seen = protocol.vectors(n_items)
    past = Histories.plain(np.arange(len(seen)), np.full(len(seen), seen.shape[1]), seen.ravel())
    for _ in range(3):
        with clocks.ranking():
            lists = top_k(lambda some: users[some.users] @ items.T, past, n_items, protocol.K)
        clocks.report(lists.items)


protocol.main(sequential, ncf, ease, vectors)
