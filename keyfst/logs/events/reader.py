"""From a table's rows to utterances."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice, pairwise, repeat
from operator import truediv

from keyfst import _native, files
from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.events import gathering, numbers, phases
from keyfst.logs.events.columns import open_table, unit_in, unused
from keyfst.logs.events.gathering import Event, Trace
from keyfst.logs.events.runs import Run, check_single, runs
from keyfst.logs.events.sheet import Sheet
from keyfst.logs.jsonl import Utterance
from keyfst.logs.order import clock_restart
from keyfst.strokes import Points, rounded

# So many rows, each less than half a key from the last, are a finger's path and not taps.
PATH_ROWS, PATH_STEP = 10, 0.045
PROBED_ROWS, PROBED_UTTERANCES = 1000, 1000  # For a column of events, and for the unit of time.


def read_events(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    if conversion.size and not min(conversion.size) > 0:
        raise InputError("--size takes the keyboard's width and height, both above 0")
    return _Reader(path, conversion).utterances()


class _Reader:
    """A table is read whole: its decimal mark and its events follow from all its rows."""

    def __init__(self, path: files.StrPath, conversion: Conversion) -> None:
        self._path, self._conversion = path, conversion
        table, self._columns = open_table(path, conversion)
        self._sheet = Sheet(table, self._columns, conversion)
        if "event" not in conversion.columns:
            self._settle_events(unused(table, self._columns, conversion))
        if "event" not in self._columns:  # A finger's id alone does not say where a stroke ends.
            self._columns.pop("finger", None)
        self._unused = unused(table, self._columns, conversion)
        self._heading = {field: headings[0] for field, headings in self._columns.items()}
        numeric = [
            self._heading[f] for f in ("x", "y", "t", "width", "height") if f in self._heading
        ]
        self._decimal = conversion.decimal or numbers.decimal_mark(self._sheet, numeric)
        self._dated = any(map(numbers.is_date, self._cells("t")[:1]))
        self._phases = (
            phases.meanings(self._sheet, self._heading["event"], conversion.events)
            if "event" in self._heading
            else {}
        )
        self._ids_on_first_rows = "stroke" not in self._columns or not any(
            a and a == b for a, b in pairwise(self._cells("stroke"))
        )

    def utterances(self) -> Iterator[Utterance]:
        found = runs(self._sheet, self._columns)
        traced = map(self._traces, self._events(found))
        timed = (at for at, run in enumerate(found) if run.size > 1)  # One row has no pace.
        probed = list(islice(traced, next(islice(timed, PROBED_UTTERANCES, None), None)))
        unit = self._time_unit(probed)
        self._describe(unit, len(found))
        scale = numbers.MILLISECONDS[unit]
        for number, (run, traces) in enumerate(zip(found, chain(probed, traced), strict=True), 1):
            if "stroke" in self._columns and not self._phases:
                traces = gathering.rejoined(traces, scale)
            label = {field: value for field, value in run.labels.items() if value}.get
            strokes = _strokes(traces, scale)
            self._check(traces, strokes)
            check_single(self._sheet, traces, label("text", ""), self._unused, self._conversion)
            yield Utterance(
                id=label("id", number),
                user=label("user"),
                condition=label("condition"),
                language=label("language"),
                layout=self._conversion.layout,
                text=label("text"),
                strokes=list(strokes),
            )

    def _cells(self, field: str) -> list[str]:
        known = field in self._columns
        return self._sheet[self._columns[field][0]] if known else [""] * len(self._sheet)

    def _settle_events(self, others: Sequence[str]) -> None:
        """What a column holds says more than its heading about whether it has the events."""
        if "event" in self._columns and not self._conversion.events and self._events_say_nothing():
            del self._columns["event"]
        for heading in () if "event" in self._columns else others:
            names = set(self._sheet[heading][:PROBED_ROWS]) - {""}
            found = {phases.by_name(name) if len(name) > 1 else "" for name in names}
            if phases.DOWN in found and len(found) > 1 and all(found):
                self._columns.setdefault("event", [heading])

    def _events_say_nothing(self) -> bool:
        """As when all say touch, or every row of each numbered stroke says tap or swipe."""
        names = set(self._cells("event"))
        found = set(map(phases.by_name, names))
        if len(names) == 1 and not any(found):
            return True
        cells = zip(self._cells("stroke"), self._cells("event"), strict=True)
        within = [a[1] == b[1] for a, b in pairwise(cells) if a[0] and a[0] == b[0]]
        return bool(within) and all(within) and phases.DOWN not in found

    def _numbers(self, field: str, rows: Sequence[int] = ()) -> Sequence[float]:
        return numbers.numbers(self._sheet, self._heading[field], self._decimal, rows)

    def _events(self, found: Sequence[Run]) -> Iterator[list[Event]]:
        (widths, heights), times = self._sizes(), self._times()
        xs = map(rounded, map(truediv, self._numbers("x"), widths))
        ys = map(rounded, map(truediv, self._numbers("y"), heights))
        labels = self._cells("stroke"), self._cells("finger")
        meanings = map(self._phases.get, self._cells("event"), repeat(""))
        events = map(Event, count(), xs, ys, times, *labels, meanings)
        return (list(islice(events, run.size)) for run in found)

    def _times(self) -> Iterable[float]:
        if self._dated:
            return numbers.dates_in_milliseconds(self._sheet, self._heading["t"])
        return self._numbers("t") if "t" in self._heading else repeat(0.0)

    def _sizes(self) -> Sequence[Iterable[float]]:
        """The keyboard's width in each row, and its height."""
        if self._conversion.size or "width" not in self._columns:
            return [repeat(size) for size in self._conversion.size or (1, 1)]
        sizes = [[1.0] * len(self._sheet) for _ in "xy"]
        if rows := [row for row, cell in enumerate(self._cells("width")) if cell]:
            for field, column in zip(("width", "height"), sizes, strict=True):
                for row, size in zip(rows, self._numbers(field, rows), strict=True):
                    if not size > 0:
                        problem = "the width and height must be above 0; mend or drop the row"
                        raise self._sheet.error(row, problem)
                    column[row] = size
        return sizes

    def _traces(self, events: list[Event]) -> list[Trace]:
        if self._phases:
            has_downs = phases.DOWN in self._phases.values()
            return gathering.by_phases(events, has_downs, self._sheet, self._conversion)
        undivided = "stroke" not in self._columns and "stroke" not in self._conversion.columns
        if undivided and len(events) >= PATH_ROWS and 0 < gathering.usual_step(events) < PATH_STEP:
            raise self._sheet.error(
                events[0].row,
                "these rows look like a swipe, but no column says where strokes end; name it with "
                "--column stroke=HEADING or --column event=HEADING; for taps, say --column stroke=",
            )
        return gathering.by_ids(events, self._ids_on_first_rows)

    def _time_unit(self, utterances: Sequence[Sequence[Trace]]) -> str:
        if self._dated:
            return "ms"
        stated = self._conversion.time_unit or unit_in(self._heading.get("t", ""))
        return stated or (
            numbers.time_unit(utterances, self._path) if "t" in self._heading else "ms"
        )

    def _check(self, traces: Sequence[Trace], strokes: Sequence[Points]) -> None:
        with suppress(InputError):
            if _native.check_strokes(strokes):
                return
        for trace, points in zip(traces, strokes, strict=True):
            try:
                _native.check_strokes([points])
            except InputError:
                _blame_row(self._sheet, trace, points)
        self._check_clock(traces, strokes)

    def _check_clock(self, traces: Sequence[Trace], strokes: Sequence[Points]) -> None:
        """Sorting two utterances by time would shuffle them together."""
        for finger in dict.fromkeys(trace[0].finger for trace in traces):
            own = [at for at, trace in enumerate(traces) if trace[0].finger == finger]
            if (at := clock_restart([strokes[at] for at in own])) is not None:
                raise self._sheet.error(
                    traces[own[at]][0].row,
                    "time starts again within an utterance; if another begins here, name its "
                    "column with --column id=HEADING or --column condition=HEADING; "
                    "or else sort the rows by time, or leave times out with --column t=",
                )

    def _describe(self, unit: str, utterances: int) -> None:
        used = [f"{field}={'+'.join(headings)}" for field, headings in self._columns.items()]
        notes = [f"used the columns {', '.join(used)}"]
        if self._unused:
            notes[0] += f"; not {', '.join(self._unused)}"
        if "t" in self._heading and unit != "ms":
            notes.append(f"read times in {unit}; --time-unit says otherwise")
        if renamed := [f"{name} as {to}" for name, to in self._phases.items() if name != to]:
            notes.append(f"read the events {', '.join(renamed)}")
        if 2 < utterances == len(self._sheet):
            notes.append("each row became an utterance; if id only counts rows, say --column id=")
        self._conversion.notes += notes


def _strokes(traces: Sequence[Trace], milliseconds: float) -> list[Points]:
    strokes = []
    for trace in traces:
        points = []
        for event in trace:
            time = event.time * milliseconds
            points.append((event.x, event.y, time if time.is_integer() else round(time, 3)))
        strokes.append(points)
    return strokes


def _blame_row(sheet: Sheet, trace: Trace, points: Points) -> None:
    """A fault of the whole stroke, such as its length, is left for the caller to count."""
    for at, event in enumerate(trace):
        try:
            _native.check_strokes([points[max(at - 1, 0) : at + 1]])
        except InputError as error:
            in_time = at == 0 or points[at - 1][2] <= points[at][2]
            cure = "--size WIDTH HEIGHT scales pixels" if in_time else "or see --column"
            raise sheet.error(event.row, f"{error} ({cure})") from None
