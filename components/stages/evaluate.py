"""Scores every model of a dataset, ranks them on validation rows and names the winner."""

import json
import logging
from collections.abc import Sequence
from typing import Any

import pandas as pd

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.params import Params
from bakeoff.components.project import Outputs
from bakeoff.components.report.leaderboard import leaderboard_table
from bakeoff.components.stages.contestants import gather, naive_model
from bakeoff.components.tasks.comparison import estimate, variants
from bakeoff.components.tasks.model import Model
from bakeoff.components.tasks.results import Breakdown, Evaluation, Passed, Standing
from bakeoff.components.tasks.task import Scores, Split

log = logging.getLogger(__name__)
NAIVE = "the naive baseline"  # which no entry can be called


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    task, outputs = dataset.task, dataset.outputs
    features = task.features.Features.load(outputs.features)
    contestants, declined = gather(params.entries_of(dataset), features)
    if not contestants:
        reasons = "".join(f"\n  {model}: {reason}" for model, reason in declined.items())
        raise UserError(f"no model of '{name}' could be trained:{reasons}")

    def scores(models: Sequence[Model[Any, Any]], split: Split) -> list[Scores]:
        return [task.metrics.score(model, features, split) for model in models]

    metric, sign = features.metric.name, features.metric.sign
    test_scores = {key: scores(each.twins, "test") for key, each in contestants.items()}
    naive = [naive_model(task, features)]
    test = estimate(test_scores | {NAIVE: scores(naive, "test")})
    on_validation = {key: each.for_validation for key, each in contestants.items()} | {NAIVE: naive}
    validation = estimate(
        {key: scores(models, "validation") for key, models in on_validation.items()}
    )
    # The sort is stable, and blends come last: a tie goes to the simpler model.
    order = sorted(contestants, key=lambda key: -sign * validation[key].mean(metric))
    winner = order[0]

    def standing(key: str) -> Standing:
        seeds = zip(contestants[key].twins, test_scores[key], strict=True)
        return Standing(
            training=contestants[key].training,
            validation=validation[key].against(validation[winner], metric),
            test=test[key].against(test[winner], metric),
            breakdowns=_means([task.insights.breakdowns(twin, features, on) for twin, on in seeds]),
        )

    counts = Passed.read(outputs.validation).counts if outputs.validation.exists() else {}
    trainings = [each.training for each in contestants.values()]
    evaluation = Evaluation(
        dataset=name,
        task=task.name,
        metric=metric,
        sign=sign,
        data_version=digests.of_folder(outputs.raw),
        note=dataset.settings.note,
        standings=[standing(key) for key in order],
        variants=variants(trainings, validation, test, metric),
        declined=declined,
        features_version=digests.of_folder(outputs.features),
        resampled=validation[winner].resampled[metric].round(7).tolist(),
        over_naive=validation[winner].signed(sign).less(validation[NAIVE].signed(sign), metric),
        naive_on_test=test[NAIVE].mean(metric),
        summary={**features.summary, **{label: f"{count:,}" for label, count in counts.items()}},
        showcase=task.insights.showcase(
            contestants[winner].twins[0], features, test_scores[winner][0]
        ),
    )
    _write(evaluation, outputs)
    for each in evaluation.standings:
        log.info("%s: validation %s %s", each.name, metric, each.validation.metrics[metric])


def _means(by_seed: list[list[Breakdown]]) -> list[Breakdown]:
    return [
        seeds[0].model_copy(
            update={"figures": pd.DataFrame(each.figures for each in seeds).mean().to_dict()}
        )
        for seeds in zip(*by_seed, strict=True)
    ]


def _write(evaluation: Evaluation, outputs: Outputs) -> None:
    evaluation.write(outputs.evaluation)
    evaluation.winner.training.recipe.write(outputs.winner)
    leaderboard_table(evaluation).to_csv(outputs.leaderboard, index=False)

    winner, metric = evaluation.winner, evaluation.metric
    headline = {
        "winner": winner.name,
        "validation": {metric: winner.validation.metrics[metric].value},
        "test": {name: interval.value for name, interval in winner.test.metrics.items()},
    }
    outputs.metrics.write_text(json.dumps(headline, indent=1) + "\n")

    outputs.curves.mkdir(exist_ok=True)
    for standing in evaluation.standings:
        if curve := standing.training.fits[0].curve:
            epochs = pd.DataFrame(epoch.model_dump() for epoch in curve)
            epochs.to_csv(outputs.curves / f"{standing.name}.csv", index=False)
