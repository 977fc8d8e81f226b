"""How often the gate lets an equal rival through, and a truly better one, on the same data.

    python benchmarks/gate.py PROJECT

Each pair among the best single models of a `recommend` project gives real per-user scores. A rival
is made truly equal to the champion, or 15% better, by scaling its scores. A trial then draws the
validation users anew, and lays the paired interval before the gate.
"""

import sys
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.components.stages.contestants import twin_of
from bakeoff.components.tasks.comparison import estimate
from bakeoff.components.tasks.dataset import Gate
from bakeoff.components.tasks.recommend import metrics
from bakeoff.components.tasks.recommend.features import Features
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tracking.gate import Evidence, decide

MODELS, TRIALS = 3, 100


@dataclass
class Drawn:
    scores: np.ndarray

    def __len__(self):
        return len(self.scores)

    def overall(self):
        return pd.Series({"score": self.scores.mean()})

    def resampled(self, draws):
        return pd.DataFrame({"score": draws @ self.scores / len(self)})


def is_promoted(champion, rival, random):
    users = random.integers(len(champion), size=len(champion))
    found = estimate({"champion": [Drawn(champion[users])], "rival": [Drawn(rival[users])]})
    gain = found["rival"].less(found["champion"], "score")
    ahead = gain.model_copy(update={"high": 1})
    return decide(Evidence(ahead, has_champion=True, same_rows=gain), Gate())[0] == "promoted"


def main(folder):
    params = read_params(Project.find(folder))
    dataset = params.dataset()
    features = Features.load(dataset.outputs.features)
    recipes = [
        each.training.recipe for each in Evaluation.read(dataset.outputs.evaluation).standings
    ]
    twins = [twin_of(params, dataset, recipe, features) for recipe in recipes if not recipe.members]
    scores = [
        metrics.score(twin, features, "validation").per_user["ndcg"].to_numpy()
        for twin in twins[:MODELS]
    ]
    random = np.random.default_rng(0)
    for factor in 1, 1.15:
        outcomes = [
            is_promoted(champion, rival * factor * champion.mean() / rival.mean(), random)
            for champion, rival in permutations(scores, 2)
            for _ in range(TRIALS)
        ]
        share = f"{np.mean(outcomes):.1%} of {len(outcomes)} trials"
        print(f"a rival {factor:g} times as good: promoted in {share}")


if __name__ == "__main__":
    main(sys.argv[1])
