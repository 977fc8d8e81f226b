"""Tell what type of tourist, or of any user, someone is. Its data is that of `recommend`."""

from bakeoff.components.tasks.task import Task

PROFILE = Task(
    "profile", package=__name__, models={"mlp": "MLP", "majority": "Majority"}, naive="majority"
)
