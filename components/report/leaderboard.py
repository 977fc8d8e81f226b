"""The leaderboard as a table."""

import pandas as pd

from bakeoff.components.tasks.results import Evaluation, Standing

ACRONYMS = {"f1", "mae", "mape", "mrr", "ndcg", "rmse"}


def metric_label(metric: str) -> str:
    """`hit_rate_at_10` is `Hit rate@10`. MLflow allows no `@` in a name."""
    name, _, k = metric.partition("_at_")
    name = name.upper() if name in ACRONYMS else name.replace("_", " ").capitalize()
    return f"{name}@{k}" if k else name


def leaderboard_table(evaluation: Evaluation) -> pd.DataFrame:
    """Every figure, a row a model, best on validation first."""
    rows = [_row(standing, evaluation.metric) for standing in evaluation.standings]
    return pd.DataFrame(rows).round(6)


def _row(standing: Standing, metric: str) -> dict[str, object]:
    row: dict[str, object] = {
        "model": standing.name,
        "kind": standing.training.recipe.kind,
        "validation": standing.validation.metrics[metric].value,
        "test": standing.test.metrics[metric].value,
        "seeds": len(standing.training.fits),
        "fit_seconds": standing.fit_seconds,
        "peak_memory_mb": standing.peak_memory_mb,
    }
    for split, result in ("validation", standing.validation), ("test", standing.test):
        row[f"{split}_seed_spread"] = result.seed_spread
        for name, interval in {"against_winner": result.against_winner, **result.metrics}.items():
            row[f"{split}_{name}"] = interval.value
            row[f"{split}_{name}_low"] = interval.low
            row[f"{split}_{name}_high"] = interval.high
    return row
