"""A search as one MLflow run with a nested run for each trial, in an experiment of its own."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Self

from mlflow.entities import Param

from bakeoff.components.tracking.store import Store


class TrialLog:
    def __init__(self, store: Store, dataset: str, model: str, metric: str) -> None:
        self.client, self.metric = store.client, f"validation_{metric}"
        self.experiment = store.experiment_id(f"{dataset} tuning")
        self.parent = self.client.create_run(self.experiment, run_name=model).info.run_id

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.client.set_terminated(self.parent, "FAILED" if error_type else "FINISHED")

    @contextmanager
    def trial(
        self, name: str, settings: Mapping[str, object]
    ) -> Iterator[Callable[[float], object]]:
        """Yields the function that takes the trial's score."""
        tags = {"mlflow.parentRunId": self.parent}
        run_id = self.client.create_run(self.experiment, run_name=name, tags=tags).info.run_id
        self._log_settings(run_id, settings)
        status = "FAILED"
        try:
            yield lambda score: self.client.log_metric(run_id, self.metric, score)
            status = "FINISHED"
        finally:
            self.client.set_terminated(run_id, status)

    def summarise(self, changes: Mapping[str, object], score: float) -> None:
        self._log_settings(self.parent, changes)
        self.client.log_metric(self.parent, self.metric, score)

    def _log_settings(self, run_id: str, settings: Mapping[str, object]) -> None:
        self.client.log_batch(run_id, params=[Param(key, str(settings[key])) for key in settings])
