"""What the report shows of a completer besides its metrics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bakeoff.components.tasks.complete.codebook import HOLE
from bakeoff.components.tasks.complete.features import Features
from bakeoff.components.tasks.complete.marking import mark
from bakeoff.components.tasks.complete.metrics import FIGURES, CellScores
from bakeoff.components.tasks.complete.models.base import Completer
from bakeoff.components.tasks.results import Breakdown
from bakeoff.components.tasks.tally import Tally

MISSING_RATES = [0.1, 0.3, 0.5, 0.7]
ROWS_A_RATE = 5000
SAMPLE_ROWS = 12


def breakdowns(model: Completer[Any], features: Features, test: CellScores) -> list[Breakdown]:
    asked = [pair for pair in zip(test.fields, test.at_random, strict=True) if len(pair[1].truth)]
    fields = {field.name: tally.right.mean() for field, tally in asked if field.fill}
    times = {field.kind: tally.right.mean() for field, tally in asked if field.is_time}
    rates = {}
    for rate in MISSING_RATES:
        if tallies := test.to_fill(mark(model, features.exam("test", ROWS_A_RATE, rate))):
            rates[f"{rate:.0%}"] = np.mean([tally.right.mean() for tally in tallies])
    found = [
        ("By field", "Test accuracy on cells hidden at random.", fields),
        ("Time fields", "The records are in order, which gives most of these away.", times),
        ("By missing rate", "Test accuracy, by the share of all cells that is hidden.", rates),
    ]
    return [Breakdown(title=title, note=note, figures=each) for title, note, each in found if each]


def showcase(model: Completer[Any], features: Features, test: CellScores) -> dict[str, Any]:
    own_gaps: Sequence[Tally | None] = test.own_gaps or [None] * len(test.fields)
    fields = [
        {
            "name": field.name,
            "is_time": field.is_time,
            "tolerance": field.tolerance if field.kind == "number" else None,
            "values": field.size,
            "cells": len(tally.truth),
            "own_gaps": float(gaps.right.mean()) if gaps and len(gaps.truth) else None,
            **tally.resampled(test.once)[FIGURES].iloc[0].to_dict(),
        }
        for field, tally, gaps in zip(test.fields, test.at_random, own_gaps, strict=True)
        if (field.fill or field.is_time) and len(tally.truth)
    ]
    masks = {"Hidden at random": test.at_random, "Hidden as the table's own gaps": test.own_gaps}
    reliability = {
        name: Tally.joined(test.to_fill(tallies)).reliability()
        for name, tallies in masks.items()
        if tallies and test.to_fill(tallies)
    }
    return {"fields": fields, "reliability": reliability, "sample": _sample(model, features)}


def _sample(model: Completer[Any], features: Features) -> dict[str, Any]:
    """The first test records: each cell's truth, and for a hidden one the guess and confidence."""
    exam, fields = features.exam("test", 4 * SAMPLE_ROWS), model.data.book.fields
    hidden = exam.masks[0]
    guesses, confidence = model.guess(np.where(hidden, HOLE, exam.codes))

    def cell(row: int, field: int) -> tuple[str, str | None, float]:
        truth, guess = fields[field].cells(exam.rows).iloc[row], guesses[row, field]
        if exam.codes[row, field] == HOLE:
            return "", None, 0
        shown = truth if isinstance(truth, str) else f"{truth:g}"
        asked = hidden[row, field] and guess != HOLE
        return shown, exam.values[field][guess] if asked else None, float(confidence[row, field])

    shown = [number for number, field in enumerate(fields) if field.fill]
    rows = range(min(SAMPLE_ROWS, len(hidden)))
    return {
        "headers": [fields[field].name for field in shown],
        "rows": [[cell(row, field) for field in shown] for row in rows],
    }
