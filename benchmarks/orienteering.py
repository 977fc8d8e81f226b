"""The route solver on Solomon's orienteering instances, against their best known scores.

    python benchmarks/orienteering.py FOLDER

FOLDER holds c101.txt and the others, in the format of Vansteenwegen et al.'s TOPTW test set.
"""

import sys
from pathlib import Path

import numpy as np
from pyvrp.stop import MaxRuntime

from bakeoff.components.routes.solver import Puzzle, solve

BEST_KNOWN = {"c101": 320, "c201": 870, "r101": 198, "r201": 797, "rc101": 219, "rc201": 795}
SECONDS = 3


def read_instance(file: Path) -> Puzzle:
    """Times are in tenths, as the set rounds distances down to one decimal."""
    rows = [line.split() for line in file.read_text().splitlines()[2:] if line.strip()]
    depot, *places = np.array([row[1:5] + row[-2:] for row in rows], float)
    points = np.array([*places, depot, depot])[:, :2]
    travel = (10 * np.linalg.norm(points[:, None] - points, axis=-1)).astype(np.int64)
    stays, prizes, earliest, latest = (np.array(places)[:, 2:] * [10, 1, 10, 10]).astype(np.int64).T
    optional = np.zeros(len(places), bool)
    return Puzzle(
        travel, prizes, stays, earliest, latest, optional, int(10 * depot[-1]), len(places)
    )


def main(folder: Path) -> None:
    gaps = []
    for name, best in BEST_KNOWN.items():
        puzzle = read_instance(folder / f"{name}.txt")
        order = solve(puzzle, MaxRuntime(SECONDS))
        *visits, (end, _) = puzzle.timetable(order)
        assert end <= puzzle.budget
        assert all(
            arrival <= puzzle.latest[place]
            for place, (arrival, _) in zip(order, visits, strict=True)
        )
        score = puzzle.prizes[order].sum()
        gaps.append(1 - score / best)
        print(f"{name}: {score} of {best}")
    print(f"mean gap: {np.mean(gaps):.2%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
