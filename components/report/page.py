"""The report: one HTML file that needs no network. A task's own section is templates/TASK.html."""

from collections.abc import Iterable
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bakeoff.components.report.curves import learning_curves
from bakeoff.components.report.leaderboard import metric_label
from bakeoff.components.tasks.results import Interval, Variant
from bakeoff.components.tracking.status import Status


@dataclass(frozen=True)
class Section:
    status: Status
    curves: str | None


def render_report(datasets: Iterable[Status]) -> str:
    loader = PackageLoader("bakeoff.components.report")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters |= {"label": metric_label, "interval": _interval, "figure": _figure}
    environment.globals["verdict"] = verdict
    sections = [
        Section(each, learning_curves(each.evaluation)) for each in datasets if each.evaluation
    ]
    return environment.get_template("report.html").render(sections=sections)


def _interval(interval: Interval, between: str = " ") -> Markup:
    ends = f"{interval.low:.3f} to {interval.high:.3f}"
    return Markup(f"{interval.value:.3f}{between}<small>{ends}</small>")


def _figure(value: float, is_count: bool) -> str:
    return f"{value:,.0f}" if is_count else f"{value:.3f}"


def verdict(variant: Variant, sign: int) -> str:
    """In words, from the validation rows. One switch turned off is an ablation of that part."""
    low, high = sorted((sign * variant.validation.low, sign * variant.validation.high))
    (part, value), *others = variant.changes.items()
    if value is False and not others:
        if high < 0:
            return f"The {part} helps."
        return f"The {part} hurts." if low > 0 else f"No sign that the {part} helps on this data."
    return (
        "Clearly worse." if high < 0 else "Clearly better." if low > 0 else "No clear difference."
    )
