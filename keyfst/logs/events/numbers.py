"""A table's numbers: which mark is its decimal one, and the unit of its times."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.tables import Row
from keyfst.strokes import Points

MILLISECONDS = {"s": 1000, "ms": 1, "us": 1e-3, "ns": 1e-6}
# From one stroke to the next takes 30 ms to 30 s: a factor of 1,000, like that between the units.
QUICKEST = 30
SLOWEST_SECONDS = 10  # Up to QUICKEST, a number with a fraction could as well be milliseconds.
ENOUGH_INTERVALS = 4  # To doubt that whole numbers are milliseconds.
_SECONDS_SINCE_1970 = 1e9, 4e9

_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # A fraction, or thousands.
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]")


def decimal_mark(rows: Sequence[Row], headings: Sequence[str]) -> str | None:
    """The mark that numbers such as 0,5 or 1.050,5 show to be decimal. None: either mark is."""
    doubtful: dict[str, tuple[Row, str]] = {}
    shown, has_whole_pixels = set(), set()
    for row, heading, text in _distinct_cells(rows, headings):
        last = max(text.rfind("."), text.rfind(","))
        if last < 0:
            if len(text) > 1:
                has_whole_pixels.add(heading)
        elif _EITHER.fullmatch(text):
            doubtful.setdefault(heading + text[last], (row, heading))
        elif not _DATE.match(text):
            repeated = text.count(text[last]) > 1
            shown.add(".,".replace(text[last], "") if repeated else text[last])
    if len(shown) == 1:
        return shown.pop()
    for row, heading in doubtful.values():
        text = row.get(heading)
        if "," in text or (row.table.separator != "," and heading in has_whole_pixels):
            whole, fraction = re.split("[.,]", text)
            raise row.error(
                f"{heading} is {text}, which could be {whole}{fraction} or {whole}.{fraction}; "
                "say which mark is decimal, with --decimal . or --decimal ,"
            )
    return None


def _distinct_cells(rows: Sequence[Row], headings: Sequence[str]) -> Iterator[tuple[Row, str, str]]:
    for heading in headings:
        firsts: dict[str, Row] = {}
        for row in rows:
            firsts.setdefault(row.get(heading), row)
        yield from ((row, heading, text) for text, row in firsts.items())


def number(row: Row, heading: str, decimal: str | None) -> float:
    text = row.get(heading)
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] not in (decimal or ".,"):
        text = text.replace(grouped[1], "")
    return row.parse(text if decimal == "." else text.replace(",", "."), heading)


def is_date(text: str) -> bool:
    return bool(_DATE.match(text))


def date_milliseconds(row: Row, heading: str) -> float:
    try:
        moment = datetime.fromisoformat(row.get(heading))
    except ValueError:
        raise row.error(f"{heading} is no date, unlike the first; mend or drop the row") from None
    return round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 3)


def time_unit(utterances: Sequence[Sequence[Points]], path: files.StrPath) -> str:
    """The one unit in which these strokes follow each other at a human pace."""
    strokes = [points for utterance in utterances for points in utterance]
    gaps = [abs(b[0][2] - a[0][2]) for utterance in utterances for a, b in pairwise(utterance)]
    durations = (points[-1][2] - points[0][2] for points in strokes)
    intervals = [gap for gap in gaps if gap] or [time for time in durations if time > 0]
    if not intervals:
        return "ms"
    usual = median(intervals)
    if usual >= QUICKEST:
        thousands = int(math.log(usual / QUICKEST, 1000))
        # A few long intervals are pauses.
        paused = len(intervals) < ENOUGH_INTERVALS and usual < 2 * 1000 * QUICKEST
        return "ms" if paused else ("ms", "us", "ns")[min(thousands, 2)]
    earliest, latest = _SECONDS_SINCE_1970
    if earliest < strokes[0][0][2] < latest:
        return "s"
    if any(time % 1 for points in strokes for _, _, time in points):
        if usual < SLOWEST_SECONDS:
            return "s"
    elif len(intervals) < ENOUGH_INTERVALS or usual >= SLOWEST_SECONDS:
        return "ms"
    problem = f"strokes are about {usual:g} apart, which could be seconds or milliseconds"
    raise InputError(f"{problem}; say which, with --time-unit s or --time-unit ms", path)
