"""The command that searches for better settings."""

import json
import logging
from typing import Annotated

from typer import Argument, Option

from bakeoff.cli.query import Dataset
from bakeoff.components.project import Project


def tune(
    model: Annotated[str, Argument(help="An entry in params.yaml, or its kind.")],
    trials: Annotated[int, Option(min=1)] = 20,
    minutes: Annotated[float | None, Option(min=0.01, help="Start no trial after this.")] = None,
    dataset: Dataset = None,
) -> None:
    """Search a model's settings on validation rows. Ctrl-C shows the best so far."""
    from bakeoff.components.params import read_params
    from bakeoff.components.report.leaderboard import metric_label
    from bakeoff.components.stages.tune import tune

    params = read_params(Project.find())
    entry = params.entries.get(model) if dataset is None else None
    entry = entry or params.entry(params.dataset(dataset), model)
    logging.getLogger("bakeoff.components.nn").setLevel(logging.WARNING)  # no line for each epoch
    tuned = tune(params, entry, trials, minutes)
    label = f"validation {metric_label(tuned.metric)}"
    if not tuned.changes:
        print(f"\nNo trial beat the present settings, whose {label} is {tuned.before:.4f}.")
        return
    settings = {"dataset": entry.dataset.name, "kind": entry.kind.name}
    settings |= entry.raw_settings | tuned.changes
    spelled = ", ".join(f"{key}: {json.dumps(value)}" for key, value in settings.items())
    print(f"\nThe best trial takes {label} from {tuned.before:.4f} to {tuned.best:.4f}.")
    print("Part of that is luck: it is the best of many on those rows. For params.yaml:\n")
    print(f"  {entry.name}: {{{spelled}}}")
