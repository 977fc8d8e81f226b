import numpy as np
import pytest

from bakeoff.components.tasks.blend import FOLDS, Tasting, choose_shares


def test_it_finds_the_mix_whose_errors_cancel_and_leaves_out_the_rest():
    error, junk = np.random.default_rng(0).normal(size=(2, 500))
    errors = np.column_stack([error, 5 * junk, -3 * error])
    tasting = Tasting(np.arange(500), lambda shares: -((errors @ shares) ** 2))
    shares, _ = choose_shares(tasting, candidates=3, size=3)
    assert list(shares) == [0.75, 0, 0.25]


def test_it_keeps_to_its_size():
    errors = np.random.default_rng(0).normal(size=(500, 6))
    tasting = Tasting(np.arange(500), lambda shares: -((errors @ shares) ** 2))
    assert np.count_nonzero(choose_shares(tasting, candidates=6, size=3)[0]) == 3


def test_cross_fitting_gains_nothing_from_picking_among_noise():
    random, users, flattered, honest = np.random.default_rng(0), np.arange(100), [], []
    for _ in range(40):
        luck = random.normal(size=(100, 10))
        shares, by_fold = choose_shares(Tasting(users, luck.__matmul__), candidates=10, size=3)
        flattered.append((luck @ shares).mean())
        honest.append((luck * by_fold[users % FOLDS]).sum(axis=1).mean())
    assert np.mean(flattered) > 0.12
    assert np.mean(honest) == pytest.approx(0, abs=0.05)
