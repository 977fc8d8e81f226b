"""The table of tasks. A new task is a package here and a line below; it touches no stage."""

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.tasks.classify import CLASSIFY
from bakeoff.components.tasks.complete import COMPLETE
from bakeoff.components.tasks.profile import PROFILE
from bakeoff.components.tasks.rate import RATE
from bakeoff.components.tasks.recommend import RECOMMEND
from bakeoff.components.tasks.task import Task

TASKS = {task.name: task for task in [RECOMMEND, RATE, COMPLETE, CLASSIFY, PROFILE]}


def find_task(name: str) -> Task:
    if name not in TASKS:
        raise UserError(unknown("task", name, TASKS))
    return TASKS[name]
