"""Minimum-jerk trajectories through key centres (Flash and Hogan, 1985)."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from keyfst import _native
from keyfst.arrays import Array

Point = tuple[float, float]


def minimum_jerk(
    points: Sequence[Point], durations: Sequence[float], times: Sequence[float]
) -> Array:
    """Positions at `times` on the smoothest path through `points`, from rest to rest."""
    return _native.minimum_jerk(points, durations, times)


def trajectory(points: Sequence[Point], step: float) -> Array:
    """The path that a swipe through these points (in key widths) would ideally take.

    It is sampled every `step`, in units in which a move to the next key takes about 1.2.
    """
    knots = [point for point, _ in groupby(points)]
    if len(knots) < 2:
        return np.array(knots).reshape(-1, 2)
    durations = [_native.travel_time(math.dist(*pair)) for pair in pairwise(knots)]
    total = sum(durations)
    return minimum_jerk(
        knots, durations, np.linspace(0, total, 1 + math.ceil(total / step)).tolist()
    )
