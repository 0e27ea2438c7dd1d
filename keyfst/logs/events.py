"""A plain table of touch events, with a point on each row."""

from collections.abc import Iterator

from keyfst import _native, files
from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.jsonl import Utterance
from keyfst.logs.studies import Points, point, scaled
from keyfst.logs.tables import Row, read_rows

FIELDS = ("x", "y", "t", "stroke", "event", "id", "user", "text", "width", "height")


def read_events(path: files.StrPath, conversion: Conversion) -> Iterator[Utterance]:
    """A stroke starts where `stroke` changes or `event` says down; else each row is a tap."""
    if unknown := set(conversion.columns) - set(FIELDS):
        raise InputError(f"--column knows {', '.join(FIELDS)}, but not {', '.join(unknown)}")
    if conversion.size and not min(conversion.size) > 0:
        raise InputError("--size takes the keyboard's width and height, both above 0")
    column = {field: field for field in FIELDS} | conversion.columns
    utterances: dict[tuple[str, ...], Utterance] = {}
    open_strokes: dict[tuple[str, ...], tuple[str, Points]] = {}
    key: tuple[str, ...] = ("", "", "")
    for row in read_rows(path, sorted({column["x"], column["y"], *conversion.columns.values()})):
        # Spreadsheets often give these only on an utterance's first row.
        name, user, text = (row.get(column[field]) for field in ("id", "user", "text"))
        key = (name, user or key[1], "" if name else text) if name or text else key
        if key not in utterances:
            utterances[key] = Utterance(
                id=name or len(utterances) + 1,
                user=key[1] or None,
                layout=conversion.layout,
                text=text or None,
                strokes=[],
            )
        stroke, event = row.get(column["stroke"]), row.get(column["event"]).lower()
        current, points = open_strokes.get(key, ("", []))
        if (
            not points
            or stroke != current
            or event.endswith(("down", "start", "began"))
            or not (stroke or event)
        ):
            points = []
            open_strokes[key] = stroke, points
            utterances[key].strokes.append(points)
        points.append(_point(row, column, conversion))
        try:
            _native.check_strokes([points[-2:]])
        except ValueError as error:
            raise row.error(f"{error} (--size WIDTH HEIGHT scales pixels)") from None
    yield from utterances.values()


def _point(row: Row, column: dict[str, str], conversion: Conversion) -> tuple[float, float, float]:
    time = row.number(column["t"]) if column["t"].lower() in row.cells else 0
    if row.get(column["width"]) and not conversion.size:
        return point(
            scaled(row, column["x"], column["width"]),
            scaled(row, column["y"], column["height"]),
            time,
        )
    width, height = conversion.size or (1, 1)
    return point(row.number(column["x"]) / width, row.number(column["y"]) / height, time)
