from itertools import permutations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bakeoff.components.routes.solver import Puzzle, solve


def random_puzzle(seed, count):
    random = np.random.default_rng(seed)
    points = 60 * random.random((count + 2, 2))
    earliest = random.integers(0, 150, count)
    return Puzzle(
        travel=np.ceil(np.linalg.norm(points[:, None] - points, axis=-1)).astype(int),
        prizes=random.integers(1, 1000, count),
        stays=random.integers(5, 60, count),
        earliest=earliest,
        latest=earliest + random.integers(0, 200, count),
        required=random.random(count) < 0.15,
        budget=int(random.integers(60, 400)),
        most=int(random.integers(1, count + 2)),
    )


def is_feasible(puzzle, order):
    now, here = 0, -2
    for place in order:
        now = max(now + puzzle.travel[here, place], puzzle.earliest[place])
        if now > puzzle.latest[place]:
            return False
        now, here = now + puzzle.stays[place], place
    in_time = now + puzzle.travel[here, -1] <= puzzle.budget
    return (
        in_time and len(order) <= puzzle.most and set(np.flatnonzero(puzzle.required)) <= set(order)
    )


@settings(max_examples=150)
@given(seed=st.integers(0, 10**6), count=st.integers(1, 6))
def test_small_cases_match_brute_force(seed, count):
    puzzle = random_puzzle(seed, count)
    orders = (order for length in range(count + 1) for order in permutations(range(count), length))
    best = max(
        (puzzle.prizes[list(each)].sum() for each in orders if is_feasible(puzzle, each)),
        default=None,
    )
    found = solve(puzzle)
    assert (None if found is None else puzzle.prizes[found].sum()) == best
    assert found is None or is_feasible(puzzle, found)
