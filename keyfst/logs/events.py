"""A plain table of touch events, with a point on each row."""

from collections.abc import Iterator
from operator import itemgetter

from keyfst import _native, files
from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.jsonl import Utterance
from keyfst.logs.studies import scaled
from keyfst.logs.tables import Row, Table
from keyfst.skipped import is_total
from keyfst.strokes import Points, rounded_point

FIELDS = ("x", "y", "t", "stroke", "event", "id", "user", "text", "width", "height")
FINGER_DOWN = ("down", "start", "began")


def read_events(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """A stroke starts where `stroke` changes or `event` says down; else each row is a tap."""
    if unknown := set(conversion.columns) - set(FIELDS):
        raise InputError(f"--column knows {', '.join(FIELDS)}, but not {', '.join(unknown)}")
    if conversion.size and not min(conversion.size) > 0:
        raise InputError("--size takes the keyboard's width and height, both above 0")
    column = {field: field for field in FIELDS} | conversion.columns
    table = Table(path, sorted({column["x"], column["y"], *conversion.columns.values()}))
    labels = itemgetter(
        *(table.columns[column[field]] for field in ("id", "user", "text", "stroke", "event"))
    )
    timed = table.columns[column["t"]] >= 0
    utterances: dict[tuple[str, str, str], Utterance] = {}
    open_strokes: dict[tuple[str, str, str], tuple[str, Points]] = {}
    key = ("", "", "")
    for row in table:
        name, user, text, stroke, event = map(str.strip, labels(row.cells))
        if is_total(name) and not (user or text or stroke or event):
            conversion.dropped["a row of totals"] += 1
            continue
        if name or text:  # Spreadsheets often give these only on an utterance's first row.
            key = name, user or key[1], "" if name else text
        if key not in utterances:
            utterances[key] = Utterance(
                id=name or len(utterances) + 1,
                user=key[1] or None,
                layout=conversion.layout,
                text=text or None,
                strokes=[],
            )
        current, points = open_strokes.get(key, (None, []))
        if stroke != current or not (stroke or event) or event.lower().endswith(FINGER_DOWN):
            points = []
            open_strokes[key] = stroke, points
            utterances[key].strokes.append(points)
        time = row.number(column["t"]) if timed else 0
        points.append(rounded_point(*_place(row, column, conversion), time))
        try:
            _native.check_strokes([points[-2:]])
        except InputError as error:
            raise row.error(f"{error} (--size WIDTH HEIGHT scales pixels)") from None
    yield from utterances.values()


def _place(row: Row, column: dict[str, str], conversion: Conversion) -> tuple[float, float]:
    if not conversion.size and row.get(column["width"]):
        return scaled(row, column["x"], column["width"]), scaled(row, column["y"], column["height"])
    width, height = conversion.size or (1, 1)
    return row.number(column["x"]) / width, row.number(column["y"]) / height
