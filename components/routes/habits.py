"""What people visit on the way from one place to another, learned from the outings in a log.

A conditional logit over how often a place shares an outing with the two ends, and how far out of
the way it lies. An outing's own visits are left out of the counts that it is fitted on.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from bakeoff.components.routes.travel import Ints, Minutes

MOST_OUTINGS = 2000  # the latest, to count on
MOST_FITTED = 500
FEWEST_FITTED = 20
RIDGE = 1
FAR = 600  # minutes


class Habits:
    """`outings` are lists of places in order, and `minutes` [places, places] the travel times."""

    def __init__(self, outings: list[Ints], minutes: Minutes) -> None:
        self.outings, self.minutes = outings[-MOST_OUTINGS:], minutes.clip(max=FAR)
        self.visits = np.zeros((len(self.outings), len(minutes)))
        self.middles = np.zeros_like(self.visits)
        self.steps = np.zeros(minutes.shape)  # between two places, either way
        for row, outing in enumerate(self.outings):
            self.visits[row, outing], self.middles[row, outing[1:-1]] = 1, 1
            self._count_steps(outing, 1)
        self.weights = self._fit()

    def chances(self, start: int, end: int) -> NDArray[np.float64] | None:
        """[places], or None where the log has too few outings to say."""
        if self.weights is None:
            return None
        scores = self._signs(start, end) @ self.weights
        scores[[start, end]] = -np.inf
        return np.asarray(softmax(scores))

    def _count_steps(self, outing: Ints, sign: int) -> None:
        np.add.at(self.steps, (outing[1:], outing[:-1]), sign)
        np.add.at(self.steps, (outing[:-1], outing[1:]), sign)

    def _signs(self, start: int, end: int, own: int | None = None) -> NDArray[np.float64]:
        """[places, signs]"""
        others = np.arange(len(self.visits)) != own
        starts, ends = self.visits[:, start] * others, self.visits[:, end] * others
        kin = np.stack([others, starts, ends, starts * ends])
        counts = [*kin @ self.visits, *kin @ self.middles, self.steps[start], self.steps[end]]
        there, back = self.minutes[start], self.minutes[:, end]
        detour = (there + back - self.minutes[start, end]).clip(min=0)
        signs = np.column_stack([*counts, detour, there + back, np.minimum(there, back)])
        return np.asarray(np.log1p(signs))

    def _fit(self) -> NDArray[np.float64] | None:
        rows = np.flatnonzero(self.middles.any(axis=1))[-MOST_FITTED:]
        if len(rows) < FEWEST_FITTED:
            return None
        cases, barred = [], np.zeros((len(rows), len(self.minutes)))
        for number, row in enumerate(rows):
            outing = self.outings[row]
            self._count_steps(outing, -1)
            cases.append(self._signs(outing[0], outing[-1], own=row))
            self._count_steps(outing, 1)
            barred[number, outing[[0, -1]]] = -1e3
        signs, chosen = np.stack(cases), self.middles[rows] * (barred == 0)
        chosen /= chosen.sum(axis=1, keepdims=True).clip(min=1)

        def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            logs = log_softmax(signs @ weights + barred, axis=1)
            slope = np.tensordot(np.exp(logs) * chosen.sum(1, keepdims=True) - chosen, signs, 2)
            return RIDGE * weights @ weights - (chosen * logs).sum(), slope + 2 * RIDGE * weights

        return np.asarray(minimize(loss, np.zeros(signs.shape[-1]), jac=True, method="L-BFGS-B").x)
