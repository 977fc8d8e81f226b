"""Predict the rating that a user would give an item. Its data is that of `recommend`."""

from bakeoff.components.tasks.task import Task

RATE = Task(
    "rate",
    package=__name__,
    models={
        "hybrid": "Hybrid",
        "ncf": "NCF",
        "kernel": "Kernel",
        "bias": "Bias",
        "blend": "RatingBlend",
    },
    naive="bias",
)
