"""The order of strokes. Two thumbs overlap, and a logger may list either one first."""

from collections.abc import Iterator, Sequence

from keyfst import _native
from keyfst.strokes import Points, Stroke

# Milliseconds. A lone time of 0 this long before all others is a missing one. Arbitrary.
LONE_ZERO = 1000
# A stroke that was over before this many of those listed above it began is no overlap.
MAX_OVERTAKEN = 3


def in_order(strokes: Sequence[Stroke]) -> list[Stroke]:
    """Checked, and sorted by when they came down. Exact text has no time, and keeps its place."""
    if isinstance(strokes, Iterator):
        strokes = list(strokes)
    if _native.check_strokes(strokes):
        return list(strokes)
    ordered = list(strokes)
    touches = {at: stroke for at, stroke in enumerate(strokes) if not isinstance(stroke, str)}
    for places in _on_one_clock(touches):
        by_time = sorted(places, key=lambda at: touches[at][0][2])
        for place, at in zip(places, by_time, strict=True):
            ordered[place] = strokes[at]
    return ordered


def _on_one_clock(touches: dict[int, Points]) -> Iterator[list[int]]:
    """The places of strokes whose times compare. A clock may start again from 0."""
    earliest = min((points[0][2] for points in touches.values() if points[0][2]), default=0)
    places: list[int] = []
    started = False
    for at, points in touches.items():
        if points[0][2] == 0:
            if started or earliest > points[-1][2] + LONE_ZERO:
                yield places
                places = []
            started = True
        places.append(at)
    yield places


def clock_restart(strokes: Sequence[Points]) -> int | None:
    """The first stroke that goes back further than overlapping thumbs can explain."""
    downs = [points[0][2] for points in strokes]
    for at, points in enumerate(strokes):
        before = downs[max(at - MAX_OVERTAKEN, 0) : at]
        if len(before) == MAX_OVERTAKEN and points[-1][2] < min(before):
            return at
        if before and downs[at] == downs[0] and points[-1][2] < before[-1]:
            return at
    return None
