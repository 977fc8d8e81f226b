"""Compares models on the same held-out units, with a paired bootstrap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.components.tasks.results import Interval, Result, Training, Variant
from bakeoff.components.tasks.task import Scores

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """One model on one split."""

    by_seed: pd.DataFrame  # [seeds, metrics]
    resampled: pd.DataFrame  # [resamples, metrics], each the mean over seeds

    def mean(self, metric: str) -> float:
        return float(self.by_seed[metric].mean())

    def signed(self, sign: int) -> "Estimate":
        return Estimate(sign * self.by_seed, sign * self.resampled)

    def less(self, other: "Estimate", metric: str) -> Interval:
        gap = self.resampled[metric] - other.resampled[metric]
        return interval(self.mean(metric) - other.mean(metric), gap)

    def against(self, winner: "Estimate", metric: str) -> Result:
        names = self.by_seed.columns
        return Result(
            metrics={name: interval(self.mean(name), self.resampled[name]) for name in names},
            by_seed=self.by_seed.to_dict("records"),
            seed_spread=self.by_seed[metric].std() if len(self.by_seed) > 1 else None,
            against_winner=self.less(winner, metric),
        )


def estimate(scores: Mapping[str, Sequence[Scores]]) -> dict[str, Estimate]:
    """`scores` holds each model's seeds. All get the same resamples, which pairs them."""
    units = len(next(iter(scores.values()))[0])
    random = np.random.default_rng(0)
    draws = np.empty((RESAMPLES, units), np.float32)
    for draw in draws:
        draw[:] = np.bincount(random.integers(units, size=units), minlength=units)
    return {
        name: Estimate(
            by_seed=pd.DataFrame([seed.overall() for seed in seeds]),
            resampled=pd.concat(seed.resampled(draws) for seed in seeds).groupby(level=0).mean(),
        )
        for name, seeds in scores.items()
    }


def variants(
    trainings: Sequence[Training],
    validation: Mapping[str, Estimate],
    test: Mapping[str, Estimate],
    metric: str,
) -> list[Variant]:
    """Compare each entry with the one of its kind that spells out the fewest settings."""
    found = []
    for training in trainings:
        kin = (each for each in trainings if each.recipe.kind == training.recipe.kind)
        plainest = min(kin, key=lambda each: len(each.given.keys() - {"seeds"}))
        own, base = training.recipe, plainest.recipe
        changes = {
            key: own.settings[key]
            for key in (plainest.given | training.given)
            if key != "seeds" and own.settings[key] != base.settings[key]
        }
        if changes:
            on_validation = validation[own.name].less(validation[base.name], metric)
            on_test = test[own.name].less(test[base.name], metric)
            found.append(
                Variant(
                    name=own.name,
                    base=base.name,
                    changes=changes,
                    validation=on_validation,
                    test=on_test,
                )
            )
    return found


def interval(value: float, resampled: "pd.Series[float]") -> Interval:
    low, high = resampled.quantile([0.025, 0.975])
    return Interval(value=value, low=low, high=high)
