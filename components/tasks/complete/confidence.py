"""Platt scaling of each field's confidence, so that 0.8 means right four times in five."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

Floats = NDArray[np.floating[Any]]
UNCHANGED = np.array([1.0, 0.0])  # the slope and the offset, on the log odds
PULL = 2  # toward UNCHANGED, which keeps a field with few cases from being bent out of shape
ITERATIONS = 25


def _terms(confidence: Floats) -> Floats:
    return np.column_stack([logit(confidence.clip(1e-3, 1 - 1e-3)), np.ones(len(confidence))])


def fit_scale(confidence: Floats, right: NDArray[np.bool_]) -> Floats:
    """By Newton's method, in steps short enough not to overshoot."""
    terms, scale = _terms(confidence), UNCHANGED.copy()
    for _ in range(ITERATIONS):
        scaled = expit(terms @ scale)
        slope = terms.T @ (scaled - right) + PULL * (scale - UNCHANGED)
        curvature = (terms.T * scaled * (1 - scaled)) @ terms + PULL * np.eye(2)
        step = np.linalg.solve(curvature, slope)
        scale -= step / max(np.abs(terms @ step).max(initial=0) / 2, 1)
    return scale


def scaled(confidence: Floats, scale: Floats) -> Floats:
    return np.asarray(expit(_terms(confidence) @ scale))
