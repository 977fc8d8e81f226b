"""Draws the learning curves of a dataset's neural models."""

import base64
import io

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bakeoff.components.report.leaderboard import metric_label
from bakeoff.components.tasks.results import Evaluation


def learning_curves(evaluation: Evaluation) -> str | None:
    """An SVG as a data URL. A dot marks the epoch that was kept."""
    neural = [standing for standing in evaluation.standings if standing.training.fits[0].curve]
    if not neural:
        return None
    figure = Figure(figsize=(12, 3.4), layout="constrained")
    scores, losses = figure.subplots(1, 2)
    for number, standing in enumerate(neural):
        for fit in standing.training.fits:
            epochs, colour = [each.epoch for each in fit.curve], f"C{number}"
            label = standing.name if fit is standing.training.fits[0] else None
            kept = [index for index, epoch in enumerate(epochs) if epoch == fit.epochs]
            validation = [each.validation for each in fit.curve]
            scores.plot(epochs, validation, "-o", color=colour, markevery=kept, label=label)
            losses.plot(epochs, [each.loss for each in fit.curve], color=colour)
    scores.set_ylabel(f"Validation {metric_label(evaluation.metric)}")
    losses.set_ylabel("Training loss")
    for axes in scores, losses:
        axes.set_xlabel("Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
