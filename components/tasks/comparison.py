"""Compares models on the same held-out units, with a paired bootstrap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.components.tasks.results import Interval, Result
from bakeoff.components.tasks.task import Scores

RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """One model on one split."""

    by_seed: pd.DataFrame  # [seeds, metrics]
    resampled: pd.DataFrame  # [resamples, metrics], each the mean over seeds

    def mean(self, metric: str) -> float:
        return float(self.by_seed[metric].mean())

    def against(self, winner: "Estimate", metric: str) -> Result:
        names = self.by_seed.columns
        return Result(
            metrics={name: _interval(self.mean(name), self.resampled[name]) for name in names},
            by_seed=self.by_seed.to_dict("records"),
            seed_spread=self.by_seed[metric].std() if len(self.by_seed) > 1 else None,
            against_winner=_interval(
                self.mean(metric) - winner.mean(metric),
                self.resampled[metric] - winner.resampled[metric],
            ),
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


def _interval(value: float, resampled: "pd.Series[float]") -> Interval:
    low, high = resampled.quantile([0.025, 0.975])
    return Interval(value=value, low=low, high=high)
