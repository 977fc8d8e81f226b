"""Marks a model's guesses at the hidden cells of an exam."""

from typing import TYPE_CHECKING, Any

import numpy as np

from bakeoff.components.tasks.complete.codebook import HOLE
from bakeoff.components.tasks.complete.features import Exam
from bakeoff.components.tasks.tally import Tally, grouped

if TYPE_CHECKING:
    from bakeoff.components.tasks.complete.models.base import Completer

MOST_UNITS = 500  # runs of rows: a record is like its neighbours, so they are resampled together


def mark(model: "Completer[Any]", exam: Exam) -> list[Tally]:
    """A tally for each field. A number within its field's tolerance counts as the true one."""
    masks, units = np.stack(exam.masks), grouped(len(exam.codes), MOST_UNITS)
    answers = [model.guess(np.where(mask, HOLE, exam.codes)) for mask in masks]
    guesses, confidence = (np.stack(each) for each in zip(*answers, strict=True))
    tallies = []
    for number, field in enumerate(model.data.book.fields):
        hidden = masks[..., number]
        rows = hidden.nonzero()[1]
        truth, guess = exam.codes[rows, number], guesses[..., number][hidden]
        if field.kind == "number":
            errors = np.abs(field.cells(exam.rows).to_numpy()[rows] - field.centres[guess])
            wrong = np.where(guess == truth, HOLE, guess)  # the right band, yet too far off
            guess = np.where(errors <= field.tolerance, truth, wrong)
        tallies.append(Tally(units[rows], truth, guess, confidence[..., number][hidden]))
    return tallies
