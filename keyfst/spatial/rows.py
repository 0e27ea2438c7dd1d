"""Keys' labels, and where rows of them lie on a phone's keyboard."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from keyfst.errors import InputError
from keyfst.text import composed

SPACE, SHIFT, BACKSPACE, CAPS_LOCK = CONTROLS = " ", "shift", "backspace", "capslock"
MAX_ROWS, MAX_COLUMNS, MAX_SHARED = 8, 30, 6  # The last is for the letters on one key.
CONTROL_WIDTH, LEAST_SPACE_BAR = 1.5, 3  # In keys.
_CURE = "a layout is JSON, or rows of small letters such as qwertyuiop, with '# ' before a title"

Box = tuple[float, float, float, float]  # A centre and a size, in keys.


def key_label(label: str) -> str:
    lower = composed(label.lower())
    return SPACE if lower == "space" else lower


def arrange(lines: Sequence[str], path: Path | None = None) -> tuple[dict[str, Box], float, int]:
    """Each label's box, and the keyboard's width and height.

    Rows are centred, which staggers them. Rows without a space bar get one, shift and backspace.
    """
    rows = list(_rows(lines, path))
    if not any(label not in CONTROLS for row in rows for label in row):
        raise InputError(f"there are no keys; {_CURE}", path)
    columns = max(map(len, rows))
    bar = min(max(columns / 2, LEAST_SPACE_BAR), columns)
    widths = {SPACE: bar} | dict.fromkeys((SHIFT, BACKSPACE), CONTROL_WIDTH)
    is_complete = any(SPACE in row for row in rows)
    rows += [] if is_complete else [[SPACE]]
    spans = [sum(widths.get(label, 1) for label in row) for row in rows]
    width, boxes = max(spans), {}
    for number, (row, span) in enumerate(zip(rows, spans, strict=True)):
        left = (width - span) / 2
        for label in row:
            own = widths.get(label, 1)
            boxes[label] = (left + own / 2, number + 0.5, own, 1.0)
            left += own
    if not is_complete:
        boxes |= {label: box for label, box in _controls(spans) if label not in boxes}
    return boxes, width, len(rows)


def _controls(spans: Sequence[float]) -> Iterator[tuple[str, Box]]:
    """At the ends of the last row of letters if they fit there, or else beside the space bar."""
    width = max(spans)
    for number in (len(spans) - 2, len(spans) - 1):
        if (own := min((width - spans[number]) / 2, CONTROL_WIDTH)) >= 1:
            yield SHIFT, (own / 2, number + 0.5, own, 1)
            yield BACKSPACE, (width - own / 2, number + 0.5, own, 1)
            return


def _rows(lines: Sequence[str], path: Path | None) -> Iterator[list[str]]:
    """A row is its letters, or its labels with white space between them."""
    seen: set[str] = set()
    numbered = [(n, line) for n, line in enumerate(lines, 1) if line.strip() and line[:2] != "# "]
    if len(numbered) > MAX_ROWS:
        raise InputError(f"there are over {MAX_ROWS} rows; {_CURE}", path)
    for number, line in numbered:
        place = (path, number) if path else ()
        labels = [key_label(label) for label in line.split()]
        if len(labels) == 1 and labels[0] not in CONTROLS:
            labels = [key_label(letter) for letter in composed(line.strip())]
        if len(labels) > MAX_COLUMNS:
            raise InputError(f"a row has over {MAX_COLUMNS} keys; {_CURE}", *place)
        for label in labels:
            if len(label) > MAX_SHARED and label not in CONTROLS:
                raise InputError(f"{label[:40]!r} is too much for one key; {_CURE}", *place)
            typed = {label} if label in CONTROLS else set(label)
            if twice := typed & seen:
                raise InputError(f"{min(twice)!r} is on two keys; {_CURE}", *place)
            seen |= typed
        yield labels
