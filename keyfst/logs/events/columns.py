"""Which column holds what."""

import re
from collections.abc import Sequence

from keyfst import files
from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.tables import Table

UNIT_NAMES = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|µs|μs|micros|microseconds?",
    "ns": "ns|nanos|nanoseconds?",
}
_UNIT = f"(in)?({'|'.join(UNIT_NAMES.values())})"
_NUMBERED = "(id|no|nr|num|number|index|idx|name)?"
_PLACE = "(touch|tap|pos|position|coord)?{}(pos|position|coord|coordinate)?(px|pixels?)?"
_SIZE = "(keyboard|keyb|kb)?{}(px|pixels?)?"

# Each field's usual headings, in lower case, and without spaces or marks.
HEADINGS = {
    "x": _PLACE.format("x"),
    "y": _PLACE.format("y"),
    "t": "(event|touch|tap|system|unix|epoch|elapsed)?(t|ts|time|timestamp|elapsed|zeit)"
    f"({_UNIT})?|ms|millis|milliseconds|secs?|seconds",
    "stroke": f"(stroke|gesture|swipe|trace){_NUMBERED}",
    "finger": f"(finger|pointer|thumb){_NUMBERED}|touchid|identifier",
    "event": "(touch|motion)?(event|action|phase)(type|name|code|masked)?|type|state",
    "id": f"id|(utterance|utt|trial){_NUMBERED}|(phrase|sentence|prompt)(?=.){_NUMBERED}",
    "user": f"(user|participant|subject|subj|typist|person){_NUMBERED}|pid|uid",
    "condition": f"(condition|cond){_NUMBERED}|posture",
    "block": f"(block|session|repetition|rep|round|task|attempt){_NUMBERED}",
    "text": "(reference|ref|prompt|phrase|sentence|stimulus|presented)(text|phrase)?"
    "|target(text|phrase|sentence)|text",
    "language": "language|lang",
    "width": _SIZE.format("width"),
    "height": _SIZE.format("height"),
}
# A change in any of these ends an utterance, so several columns may well hold one.
LABELS = ("id", "user", "condition", "block", "language")

Columns = dict[str, list[str]]  # Each field that the table has, and its headings, the best first.


def open_table(path: files.StrPath, conversion: Conversion) -> tuple[Table, Columns]:
    if unknown := set(conversion.columns) - set(HEADINGS):
        raise InputError(f"--column knows {', '.join(HEADINGS)}, but not {', '.join(unknown)}")
    given = {field: heading.strip().lower() for field, heading in conversion.columns.items()}
    named = [heading for heading in given.values() if heading]

    def has_places(headings: Sequence[str]) -> bool:
        return all(given.get(axis) or _matching(axis, headings) for axis in "xy")

    table = Table(path, named, has_places)
    taken = {*named, *(heading.strip().lower() for heading in conversion.ignored)}
    free = [heading for heading in table.headings if heading not in taken]
    columns: Columns = {}
    for field in HEADINGS:
        found = _matching(field, free)
        if field in given:
            found = [given[field]] if given[field] else []
        elif len(found) > 1 and field not in LABELS:
            if found.count(field) != 1:
                cure = f"choose one with --column {field}=HEADING"
                raise InputError(f"{' and '.join(found)} could each hold {field}; {cure}", path)
            found = [field]
        if found:
            columns[field] = found
    for field in ("x", "y", *(("width", "height") if "width" in columns else ())):
        if field not in columns and not (conversion.size and field == "height"):
            raise InputError(
                f"no column holds {field}; name it with --column {field}=HEADING", path
            )
    return table, columns


def unused(table: Table, columns: Columns, conversion: Conversion) -> list[str]:
    known = {heading for headings in columns.values() for heading in headings}
    known |= {heading.strip().lower() for heading in conversion.ignored}
    return [heading for heading in table.headings if heading and heading not in known]


def unit_in(heading: str) -> str | None:
    """The unit that a heading such as `time (s)` or `timestampMs` states."""
    if heading in ("ts", "times", "timestamps"):
        return None
    rest = re.sub("^.*(timestamp|time|elapsed|zeit)|^t(?=[^a-z]|.s$)", "", heading)
    last = "".join(re.findall(r"[^\W\d_]+", rest)[-1:]).removeprefix("in")
    return next((unit for unit, names in UNIT_NAMES.items() if re.fullmatch(names, last)), None)


def _matching(field: str, headings: Sequence[str]) -> list[str]:
    found = (h for h in headings if re.fullmatch(HEADINGS[field], re.sub(r"[\W_]", "", h)))
    return sorted(found, key=lambda heading: heading != field)
