"""Orienteering with time windows, by PyVRP: which places to visit, and in what order."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyvrp
from numpy.typing import NDArray
from pyvrp.exceptions import PenaltyBoundWarning
from pyvrp.stop import MaxIterations, StoppingCriterion

Ints = NDArray[np.int64]
ITERATIONS = 600  # and not a time limit, so that a request always gets the same answer


@dataclass(frozen=True)
class Puzzle:
    """Times are whole numbers since setting out. `travel` ends with the start and the end."""

    travel: Ints  # [places + 2, places + 2]
    prizes: Ints  # [places]
    stays: Ints
    earliest: Ints  # that a stay may begin
    latest: Ints
    required: NDArray[np.bool_]
    budget: int
    most: int  # places

    def only(self, places: Ints) -> Self:
        nodes = np.append(places, [-2, -1])
        columns = ("prizes", "stays", "earliest", "latest", "required")
        cut = {name: getattr(self, name)[places] for name in columns}
        return replace(self, travel=self.travel[np.ix_(nodes, nodes)], **cut)

    def timetable(self, order: list[int]) -> list[tuple[int, int]]:
        """When each place is reached and left, and last of all the end."""
        times, here, now = [], -2, 0
        for place in order:
            arrival = now + int(self.travel[here, place])
            here, now = place, int(max(arrival, self.earliest[place]) + self.stays[place])
            times.append((arrival, now))
        return [*times, (now + int(self.travel[here, -1]),) * 2]


def solve(puzzle: Puzzle, stop: StoppingCriterion | None = None) -> list[int] | None:
    """The most prize, and among equals the least travel. None if the required do not fit."""
    required = np.flatnonzero(puzzle.required)
    order = _search(puzzle.only(required), None, None) if len(required) else []
    if order is None or len(required) > puzzle.most or puzzle.timetable([])[0][0] > puzzle.budget:
        return None
    order = required[order].tolist()
    return (
        order
        if len(required) in (len(puzzle.prizes), puzzle.most)
        else _search(puzzle, order, stop)
    )


def one_of_each(puzzle: Puzzle, kinds: list[NDArray[np.bool_]]) -> list[int] | None:
    """The required places, and the best one of each kind that they lack; if that can be done."""
    groups = np.full(len(puzzle.prizes), -1)
    lacking = [kind for kind in kinds if kind.any() and not (kind & puzzle.required).any()]
    for group, kind in enumerate(sorted(lacking, key=np.count_nonzero, reverse=True)):
        groups[kind] = group  # a place of several kinds stands for the rarest
    kept = np.flatnonzero((groups >= 0) | puzzle.required)
    order = _search(puzzle.only(kept), None, None, groups[kept]) if len(kept) else None
    return None if order is None else kept[order].tolist()


def _search(
    puzzle: Puzzle,
    first: list[int] | None,
    stop: StoppingCriterion | None,
    groups: Ints | None = None,
) -> list[int] | None:
    """From a `first` route that is feasible, the best one found is too.

    Of the places with one number in `groups`, exactly one is visited. -1 is no group.
    """
    members = (
        [] if groups is None else [np.flatnonzero(groups == each) for each in set(groups) - {-1}]
    )
    group_of = {int(place): group for group, places in enumerate(members) for place in places}
    count, unit = len(puzzle.prizes), puzzle.budget + 1  # a unit of prize outweighs all travel
    clients = [
        pyvrp.Client(
            location=place,
            delivery=[1],
            service_duration=puzzle.stays[place],
            tw_early=puzzle.earliest[place],
            tw_late=puzzle.latest[place],
            prize=puzzle.prizes[place] * unit,
            required=bool(puzzle.required[place]),
            group=group_of.get(place),
        )
        for place in range(count)
    ]
    travel: Any = puzzle.travel.clip(max=unit)
    np.fill_diagonal(travel, 0)
    tourist = pyvrp.VehicleType(capacity=[puzzle.most], end_depot=1, tw_late=puzzle.budget)
    locations = [pyvrp.Location(0, 0) for _ in travel]
    depots = [pyvrp.Depot(count), pyvrp.Depot(count + 1)]
    choices = [pyvrp.ClientGroup(places.tolist()) for places in members]
    data = pyvrp.ProblemData(locations, clients, depots, [tourist], [travel], [travel], choices)
    # A broken constraint must be able to cost more than any prize brings.
    worth = float(puzzle.prizes.max() * unit + unit)
    penalties = pyvrp.PenaltyParams(
        20, 1.5, 0.6, 0.5, min_penalty=worth / unit, max_penalty=4 * worth
    )
    with warnings.catch_warnings(action="ignore", category=PenaltyBoundWarning):
        result = pyvrp.solve(
            data,
            stop or MaxIterations(min(ITERATIONS, 40 * count)),
            collect_stats=False,
            params=pyvrp.SolveParams(penalty=penalties),
            initial_solution=None
            if first is None
            else pyvrp.Solution(data, [first] if first else []),
        )
    if not result.is_feasible():
        return None
    return [visit.idx for route in result.best.routes() for visit in route if visit.is_client()]
