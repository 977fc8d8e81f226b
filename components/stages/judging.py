"""Gathers the evidence for the gate, and lays it before it.

Models are always compared by their held-out twins. A refitted champion has learned from rows that a
new twin has not, so against it a good refresh would look worse.
"""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.components.params import Dataset, Params
from bakeoff.components.sources.drift import Sketch
from bakeoff.components.stages.contestants import naive_model, twin_of
from bakeoff.components.tasks.comparison import estimate, interval
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.model import Model
from bakeoff.components.tasks.results import Evaluation, Interval
from bakeoff.components.tasks.saved import load_model, save_model
from bakeoff.components.tracking.champion import EVALUATION, SAVED_MODEL, SKETCH, TWIN
from bakeoff.components.tracking.gate import Decision, Evidence, NewRows, decide

FAR_BELOW = 0.15  # of the champion's score


class Winner:
    def __init__(self, params: Params, dataset: Dataset, evaluation: Evaluation) -> None:
        self.params, self.dataset, self.evaluation = params, dataset, evaluation
        self.recipe = evaluation.winner.training.recipe
        self.features = dataset.task.features.Features.load(dataset.outputs.features)

    @cached_property
    def twin(self) -> Model[Any, Any]:
        return twin_of(self.params, self.dataset, self.recipe, self.features)

    def save_twin(self, folder: Path) -> None:
        task, root = self.dataset.task, self.params.project.root
        kind, *kinds = (
            Kind.find(task, each.kind, root) for each in (self.recipe, *self.recipe.members)
        )
        save_model(self.twin, kind, folder, kinds)

    def judge(self, champion_files: Path | None, rolled_back: bool) -> Decision:
        gate, ours, drift = self.dataset.settings.gate, self.evaluation, list[str]()
        found: dict[str, Any] = {"has_champion": bool(champion_files), "rolled_back": rolled_back}
        if (files := champion_files) and (files / EVALUATION).exists():
            theirs, sketch = (
                Evaluation.read(files / EVALUATION),
                Sketch.load(self.dataset.outputs.sketch),
            )
            drift, found["collapse"] = sketch.since(
                Sketch.load(files / SKETCH), gate.most_shrink_percent / 100
            )
            recipe = theirs.winner.training.recipe
            found["same_model"] = (recipe.kind, recipe.settings) == (
                self.recipe.kind,
                self.recipe.settings,
            )
            if (theirs.task, theirs.metric) == (ours.task, ours.metric) and not found["collapse"]:
                if theirs.features_version == ours.features_version:
                    found["same_rows"] = self._on_validation(theirs)
                else:
                    found["below_record"] = self._is_far_below(theirs)
                    found["new_rows"] = self._on_new_rows(theirs, files)
        verdict, reason = decide(Evidence(ours.over_naive, **found), gate)
        return Decision(verdict=verdict, reason=reason, drift=drift)

    def _on_validation(self, theirs: Evaluation) -> Interval:
        """Both were scored under the same resamples, so their records are paired."""
        ours = self.evaluation
        new, old = (each.winner.validation.metrics[each.metric].value for each in (ours, theirs))
        gaps = np.subtract(ours.resampled, theirs.resampled)
        return interval(ours.sign * (new - old), pd.Series(ours.sign * gaps))

    def _is_far_below(self, theirs: Evaluation) -> bool:
        new, old = (
            each.winner.validation.metrics[each.metric] for each in (self.evaluation, theirs)
        )
        at_best = max(theirs.sign * new.low, theirs.sign * new.high)
        return at_best < theirs.sign * old.value - FAR_BELOW * abs(old.value)

    def _on_new_rows(self, theirs: Evaluation, files: Path) -> NewRows | None:
        task, metric, sign = self.dataset.task, theirs.metric, theirs.sign
        trained_on = task.features.Data.load(files / SAVED_MODEL / "data")
        models = {"champion": load_model(files / TWIN), "challenger": self.twin}
        scores = {}
        for name, model in (models | {"naive": naive_model(task, self.features)}).items():
            if (score := task.fresh.score(model, self.features, trained_on)) is None:
                return None
            scores[name] = [score]
        found = {name: each.signed(sign) for name, each in estimate(scores).items()}
        return NewRows(
            units=len(scores["champion"][0]),
            gain=found["challenger"].less(found["champion"], metric),
            champion=interval(found["champion"].mean(metric), found["champion"].resampled[metric]),
            naive=found["naive"].mean(metric),
            recorded=sign * theirs.winner.test.metrics[metric].value,
            recorded_naive=sign * theirs.naive_on_test,
        )
