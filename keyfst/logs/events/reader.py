"""From a table's rows to utterances."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from keyfst import _native, files
from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.events import gathering, numbers, phases
from keyfst.logs.events.columns import open_table, unit_in, unused
from keyfst.logs.events.gathering import Event, Trace
from keyfst.logs.events.runs import Run, check_single, data_rows, runs
from keyfst.logs.jsonl import Utterance
from keyfst.logs.order import clock_restart
from keyfst.logs.tables import Row
from keyfst.strokes import Points, rounded_point

# So many rows, each less than half a key from the last, are a finger's path and not taps.
PATH_ROWS, PATH_STEP = 10, 0.045
PROBED_ROWS = 1000


def read_events(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    if conversion.size and not min(conversion.size) > 0:
        raise InputError("--size takes the keyboard's width and height, both above 0")
    return _Reader(path, conversion).utterances()


class _Reader:
    """A table is read whole: its decimal mark, events and unit of time follow from all its rows."""

    def __init__(self, path: files.StrPath, conversion: Conversion) -> None:
        self._path, self._conversion = path, conversion
        table, self._columns = open_table(path, conversion)
        self._rows = list(data_rows(table, self._columns, conversion))
        if "event" not in conversion.columns:
            self._settle_events(unused(table, self._columns, conversion))
        if "event" not in self._columns:  # A finger's id alone does not say where a stroke ends.
            self._columns.pop("finger", None)
        self._unused = unused(table, self._columns, conversion)
        self._heading = {field: headings[0] for field, headings in self._columns.items()}
        numeric = [
            self._heading[f] for f in ("x", "y", "t", "width", "height") if f in self._heading
        ]
        self._decimal = conversion.decimal or numbers.decimal_mark(self._rows, numeric)
        self._dated = any(numbers.is_date(self._cell(row, "t")) for row in self._rows[:1])
        self._phases = (
            phases.meanings(self._rows, self._heading["event"], conversion.events)
            if "event" in self._heading
            else {}
        )
        ids = [self._cell(row, "stroke") for row in self._rows]
        self._ids_on_first_rows = not any(a and a == b for a, b in pairwise(ids))

    def utterances(self) -> Iterator[Utterance]:
        found = [(run, self._traces(run)) for run in runs(self._rows, self._columns)]
        unit = self._time_unit([traces for _, traces in found])
        self._describe(unit, found)
        scale = numbers.MILLISECONDS[unit]
        for number, (run, traces) in enumerate(found, 1):
            if not self._phases:
                traces = gathering.rejoined(traces, scale)
            label = {field: value for field, value in run.labels.items() if value}.get
            strokes = [self._points(trace, scale) for trace in traces]
            self._check_clock(traces, strokes)
            check_single(traces, label("text", ""), self._unused, self._conversion)
            yield Utterance(
                id=label("id", number),
                user=label("user"),
                condition=label("condition"),
                language=label("language"),
                layout=self._conversion.layout,
                text=label("text"),
                strokes=list(strokes),
            )

    def _cell(self, row: Row, field: str) -> str:
        return row.get(self._columns[field][0]) if field in self._columns else ""

    def _settle_events(self, others: Sequence[str]) -> None:
        """What a column holds says more than its heading about whether it has the events."""
        if "event" in self._columns and not self._conversion.events and self._events_say_nothing():
            del self._columns["event"]
        for heading in () if "event" in self._columns else others:
            names = {name for row in self._rows[:PROBED_ROWS] if (name := row.get(heading))}
            found = {phases.by_name(name) if len(name) > 1 else "" for name in names}
            if phases.DOWN in found and len(found) > 1 and all(found):
                self._columns.setdefault("event", [heading])

    def _events_say_nothing(self) -> bool:
        """As when all say touch, or every row of each numbered stroke says tap or swipe."""
        cells = [(self._cell(row, "stroke"), self._cell(row, "event")) for row in self._rows]
        found = set(map(phases.by_name, names := {name for _, name in cells}))
        if len(names) == 1 and not any(found):
            return True
        within = [a[1] == b[1] for a, b in pairwise(cells) if a[0] and a[0] == b[0]]
        return bool(within) and all(within) and phases.DOWN not in found

    def _event(self, row: Row) -> Event:
        def value(field: str) -> float:
            return numbers.number(row, self._heading[field], self._decimal)

        width, height = self._conversion.size or (1, 1)
        if not self._conversion.size and self._cell(row, "width"):
            width, height = value("width"), value("height")
            if not min(width, height) > 0:
                raise row.error("the width and height must be above 0; mend or drop the row")
        time = 0.0
        if "t" in self._heading:
            time = numbers.date_milliseconds(row, self._heading["t"]) if self._dated else value("t")
        return Event(
            row,
            rounded_point(value("x") / width, value("y") / height, time),
            self._cell(row, "stroke"),
            self._cell(row, "finger"),
            self._phases.get(self._cell(row, "event"), ""),
        )

    def _traces(self, run: Run) -> list[Trace]:
        events = list(map(self._event, run.rows))
        if self._phases:
            has_downs = phases.DOWN in self._phases.values()
            return gathering.by_phases(events, has_downs, self._conversion)
        undivided = "stroke" not in self._columns and "stroke" not in self._conversion.columns
        if undivided and len(events) >= PATH_ROWS and 0 < gathering.usual_step(events) < PATH_STEP:
            raise run.rows[0].error(
                "these rows look like a swipe, but no column says where strokes end; name it with "
                "--column stroke=HEADING or --column event=HEADING; for taps, say --column stroke="
            )
        return gathering.by_ids(events, self._ids_on_first_rows)

    def _time_unit(self, utterances: Sequence[Sequence[Trace]]) -> str:
        if self._dated:
            return "ms"
        stated = self._conversion.time_unit or unit_in(self._heading.get("t", ""))
        return stated or numbers.time_unit(
            [[[event.touch for event in trace] for trace in traces] for traces in utterances],
            self._path,
        )

    def _points(self, trace: Trace, milliseconds: float) -> Points:
        touches = (event.touch for event in trace)
        points = [(x, y, round(time * milliseconds, 3)) for x, y, time in touches]
        try:
            _native.check_strokes([points])
        except InputError:
            _blame_row(trace, points)
        return points

    def _check_clock(self, traces: Sequence[Trace], strokes: Sequence[Points]) -> None:
        """Sorting two utterances by time would shuffle them together."""
        for finger in dict.fromkeys(trace[0].finger for trace in traces):
            own = [at for at, trace in enumerate(traces) if trace[0].finger == finger]
            if (at := clock_restart([strokes[at] for at in own])) is not None:
                raise traces[own[at]][0].row.error(
                    "time starts again within an utterance; if another begins here, name its "
                    "column with --column id=HEADING or --column condition=HEADING; "
                    "or else sort the rows by time, or leave times out with --column t="
                )

    def _describe(self, unit: str, found: Sequence[tuple[Run, list[Trace]]]) -> None:
        used = [f"{field}={'+'.join(headings)}" for field, headings in self._columns.items()]
        notes = [f"used the columns {', '.join(used)}"]
        if self._unused:
            notes[0] += f"; not {', '.join(self._unused)}"
        if "t" in self._heading and unit != "ms":
            notes.append(f"read times in {unit}; --time-unit says otherwise")
        if renamed := [f"{name} as {to}" for name, to in self._phases.items() if name != to]:
            notes.append(f"read the events {', '.join(renamed)}")
        if len(found) > 2 and all(len(run.rows) == 1 for run, _ in found):
            notes.append("each row became an utterance; if id only counts rows, say --column id=")
        self._conversion.notes += notes


def _blame_row(trace: Trace, points: Points) -> None:
    """A fault of the whole stroke, such as its length, is left for the caller to count."""
    for at, event in enumerate(trace):
        try:
            _native.check_strokes([points[max(at - 1, 0) : at + 1]])
        except InputError as error:
            in_time = at == 0 or points[at - 1][2] <= points[at][2]
            cure = "--size WIDTH HEIGHT scales pixels" if in_time else "or see --column"
            raise event.row.error(f"{error} ({cure})") from None
