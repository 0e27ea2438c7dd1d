"""Gathering one utterance's rows into strokes."""

import math
from collections.abc import Sequence

import msgspec

from keyfst.logs.conversion import Conversion
from keyfst.logs.events.phases import CANCEL, DOWN, MOVE, OTHER, TAP, UP, all_lift
from keyfst.logs.events.sheet import Sheet

# A stroke's id that comes back after another's is the same finger, still down, if it is back
# within the first of these milliseconds, or within the second and at the same place.
SAMPLED_WITHIN, HELD_WITHIN, SAME_PLACE = 100, 300, 0.03
MAX_DOWN = 10  # Fingers.


class Event(msgspec.Struct, gc=False):
    row: int
    x: float
    y: float
    time: float  # In the table's unit.
    stroke: str
    finger: str
    phase: str


Trace = list[Event]


def by_phases(
    events: Sequence[Event], has_downs: bool, sheet: Sheet, conversion: Conversion
) -> list[Trace]:
    """From down to up. Where fingers overlap and have no ids, a row goes with the nearest."""
    traces: list[Trace] = []
    down: list[Trace] = []
    overlapping = has_downs and all_lift([event.phase for event in events])
    for event in events:
        if event.phase == MOVE and len(down) == 1 and _same_finger(down[0][0], event):
            down[0].append(event)  # Most rows.
            continue
        own = [trace for trace in down if _same_finger(trace[0], event)]
        if event.phase == OTHER:
            conversion.dropped["a row that is no touch"] += 1
            continue
        if event.phase in (DOWN, TAP) or not own:
            if has_downs and event.phase in (MOVE, UP, CANCEL) and not event.stroke:
                why = sheet.error(event.row, "no finger is down")
                conversion.drop("a row outside any stroke", why)
                continue
            if not overlapping or event.stroke or event.finger:  # Then its lift was not logged.
                down = [trace for trace in down if not _same_finger(trace[0], event)]
            trace: Trace = []
            traces.append(trace)
            down.append(trace)
        elif overlapping:
            trace = min(own, key=lambda trace: _distance(trace[-1], event))
        else:
            trace = own[-1]
        trace.append(event)
        if event.phase in (UP, CANCEL, TAP) or not (event.phase or own or event.stroke):
            down = [other for other in down if other is not trace]
        del down[:-MAX_DOWN]
    kept = [trace for trace in traces if trace[-1].phase != CANCEL]
    conversion.dropped["a stroke that was cancelled"] += len(traces) - len(kept)
    return kept


def by_ids(events: Sequence[Event], on_first_rows: bool) -> list[Trace]:
    """A row without an id is a tap, unless the table gives ids only `on_first_rows`."""
    traces: list[Trace] = []
    current = ""
    for event in events:
        if current and (event.stroke == current or (on_first_rows and not event.stroke)):
            traces[-1].append(event)
        else:
            traces.append([event])
            current = event.stroke
    return traces


def rejoined(traces: Sequence[Trace], milliseconds: float) -> list[Trace]:
    """Join the pieces into which overlapping strokes have cut each other."""
    whole: list[Trace] = []
    latest: dict[str, Trace] = {}
    for trace in traces:
        earlier = latest.get(trace[0].stroke) if trace[0].stroke else None
        if earlier and _goes_on(earlier[-1], trace[0], milliseconds):
            earlier += trace
        else:
            whole.append(trace)
            latest[trace[0].stroke] = trace
    return whole


def usual_step(events: Sequence[Event]) -> float:
    """How far three in four rows are at most from the one above."""
    places = [(event.x, event.y) for event in events]
    steps = sorted(map(math.dist, places, places[1:]))
    return steps[3 * len(steps) // 4]


def _goes_on(last: Event, event: Event, milliseconds: float) -> bool:
    gap = (event.time - last.time) * milliseconds
    return 0 < gap <= (HELD_WITHIN if _distance(last, event) < SAME_PLACE else SAMPLED_WITHIN)


def _same_finger(first: Event, event: Event) -> bool:
    return event.stroke in ("", first.stroke) and event.finger in ("", first.finger)


def _distance(a: Event, b: Event) -> float:
    return math.hypot(a.x - b.x, a.y - b.y)
