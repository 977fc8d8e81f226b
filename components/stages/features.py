"""Splits a dataset and encodes it as arrays."""

import logging

from bakeoff.components.params import Params

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    features = dataset.task.features.Features.build(dataset.outputs.tables, dataset.settings)
    features.save(dataset.outputs.features)
    for label, fact in features.summary.items():
        log.info("%s: %s", label, fact)
