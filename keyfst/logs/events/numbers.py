"""A table's numbers: which mark is its decimal one, and the unit of its times."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.events.gathering import Trace
from keyfst.logs.events.sheet import Sheet
from keyfst.logs.tables import no_number

MILLISECONDS = {"s": 1000, "ms": 1, "us": 1e-3, "ns": 1e-6}
# From one stroke to the next takes 30 ms to 30 s: a factor of 1,000, like that between the units.
QUICKEST = 30
SLOWEST_SECONDS = 10  # Up to QUICKEST, a number with a fraction could as well be milliseconds.
ENOUGH_INTERVALS = 4  # To doubt that whole numbers are milliseconds.
_SECONDS_SINCE_1970 = 1e9, 4e9

_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # A fraction, or thousands.
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ]")
_SHAPE = str.maketrans("23456789", "11111111")


def decimal_mark(sheet: Sheet, headings: Sequence[str]) -> str | None:
    """The mark that numbers such as 0,5 or 1.050,5 show to be decimal. None: either mark is."""
    doubtful: dict[tuple[str, str], str] = {}  # The first such shape, by heading and mark.
    shown, has_whole_pixels = set(), set()
    for heading, text in _shapes(sheet, headings):
        last = max(text.rfind("."), text.rfind(","))
        if last < 0:
            if len(text) > 1:
                has_whole_pixels.add(heading)
        elif _EITHER.fullmatch(text):
            doubtful.setdefault((heading, text[last]), text)
        elif not _DATE.match(text):
            repeated = text.count(text[last]) > 1
            shown.add(".,".replace(text[last], "") if repeated else text[last])
    if len(shown) == 1:
        return shown.pop()
    for (heading, mark), shape in doubtful.items():
        if mark == "," or (sheet.table.separator != "," and heading in has_whole_pixels):
            row = [text.translate(_SHAPE) for text in sheet[heading]].index(shape)
            text = sheet[heading][row]
            whole, fraction = text.split(mark)
            raise sheet.error(
                row,
                f"{heading} is {text}, which could be {whole}{fraction} or {whole}.{fraction}; "
                "say which mark is decimal, with --decimal . or --decimal ,",
            )
    return None


def _shapes(sheet: Sheet, headings: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Numbers that differ only in their digits from 1 to 9 tell the same."""
    for heading in headings:
        shapes = (
            "\r".join(sheet.distinct(heading)).translate(_SHAPE).split("\r")
        )  # No cell holds that.
        yield from ((heading, shape) for shape in dict.fromkeys(shapes))


def numbers(
    sheet: Sheet, heading: str, decimal: str | None, rows: Sequence[int] = ()
) -> Sequence[float]:
    """A column's numbers, or those in some of its `rows`."""
    texts = [sheet[heading][row] for row in rows] if rows else sheet[heading]
    values = None
    if decimal != ",":
        with suppress(ValueError):
            values = array("d", map(float, texts))
    if values is None:
        known = {text: _number(text, decimal) for text in set(texts)}
        values = array("d", map(known.__getitem__, texts))
    if not all(map(math.isfinite, values)):
        at = list(map(math.isfinite, values)).index(False)
        raise sheet.error(rows[at] if rows else at, no_number(texts[at], heading))
    return values


def _number(text: str, decimal: str | None) -> float:
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] not in (decimal or ".,"):
        text = text.replace(grouped[1], "")
    try:
        return float(text if decimal == "." else text.replace(",", "."))
    except ValueError:
        return math.nan


def is_date(text: str) -> bool:
    return bool(_DATE.match(text))


def dates_in_milliseconds(sheet: Sheet, heading: str) -> Iterator[float]:
    for row, text in enumerate(sheet[heading]):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            problem = f"{heading} is no date, unlike the first; mend or drop the row"
            raise sheet.error(row, problem) from None
        yield round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), 3)


def time_unit(utterances: Sequence[Sequence[Trace]], path: files.StrPath) -> str:
    """The one unit in which these strokes follow each other at a human pace."""
    strokes = [trace for utterance in utterances for trace in utterance]
    gaps = [abs(b[0].time - a[0].time) for utterance in utterances for a, b in pairwise(utterance)]
    durations = (trace[-1].time - trace[0].time for trace in strokes)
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
    if earliest < strokes[0][0].time < latest:
        return "s"
    if any(event.time % 1 for trace in strokes for event in trace):
        if usual < SLOWEST_SECONDS:
            return "s"
    elif len(intervals) < ENOUGH_INTERVALS or usual >= SLOWEST_SECONDS:
        return "ms"
    problem = f"strokes are about {usual:g} apart, which could be seconds or milliseconds"
    raise InputError(f"{problem}; say which, with --time-unit s or --time-unit ms", path)
