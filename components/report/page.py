"""The report: one HTML file that needs no network. A task's own section is templates/TASK.html."""

from collections.abc import Iterable
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bakeoff.components.report.curves import learning_curves
from bakeoff.components.report.leaderboard import metric_label
from bakeoff.components.tasks.results import Evaluation, Interval
from bakeoff.components.tracking.champion import Champion


@dataclass(frozen=True)
class Section:
    evaluation: Evaluation
    champion: Champion | None
    curves: str | None


def render_report(datasets: Iterable[tuple[Evaluation, Champion | None]]) -> str:
    loader = PackageLoader("bakeoff.components.report")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters |= {"label": metric_label, "interval": _interval}
    sections = [Section(each, champion, learning_curves(each)) for each, champion in datasets]
    return environment.get_template("report.html").render(sections=sections)


def _interval(interval: Interval, between: str = " ") -> Markup:
    ends = f"{interval.low:.3f} to {interval.high:.3f}"
    return Markup(f"{interval.value:.3f}{between}<small>{ends}</small>")
