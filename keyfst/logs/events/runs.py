"""Cutting a table's rows into utterances."""

from collections.abc import Sequence
from itertools import compress, count, groupby, pairwise, starmap
from operator import ne, sub
from typing import NamedTuple

from keyfst.logs.conversion import Conversion
from keyfst.logs.events.columns import LABELS, Columns
from keyfst.logs.events.gathering import Trace
from keyfst.logs.events.sheet import Sheet

# Strokes that are this share of a prompt's letters, or of its words if swiped, could have typed it.
NEARLY_ALL = 0.8
SWIPE_POINTS = 5


class Run(NamedTuple):
    labels: dict[str, str]  # By field.
    size: int  # In rows.


def runs(sheet: Sheet, columns: Columns) -> list[Run]:
    """An utterance is a run of rows with the same labels and text.

    Spreadsheets often give these on the first row only, so an empty cell repeats the one above.
    """
    fields = [field for field in (*LABELS, "text") if field in columns]
    cells = {heading: sheet[heading] for field in fields for heading in columns[field]}
    prompts = columns.get("text", ())
    labels, starts, current = [], [], dict.fromkeys(cells, "")
    differing = compress(count(1), starmap(ne, pairwise(zip(*cells.values(), strict=True))))
    for row in (0, *differing) if len(sheet) else ():
        given = {heading: column[row] for heading, column in cells.items() if column[row]}
        changed = {heading for heading, value in given.items() if current[heading] != value}
        # With no id to tell, a prompt that only first rows give may be given once more.
        again = "id" not in columns and any(h in given and not cells[h][row - 1] for h in prompts)
        if row == 0 or changed or again:
            if changed & set(columns.get("id", ())):  # Another id has a prompt of its own.
                current |= dict.fromkeys(prompts, "")
            current |= given
            labels.append({field: current[columns[field][0]] for field in fields})
            starts.append(row)
    return list(map(Run, labels, map(sub, [*starts[1:], len(sheet)], starts)))


def check_single(
    sheet: Sheet, traces: Sequence[Trace], text: str, unused: Sequence[str], conversion: Conversion
) -> None:
    """Refuse a prompt that was typed several times, once for each value of an unknown column."""
    if not text:
        return
    swiped = sum(len(trace) >= SWIPE_POINTS for trace in traces) > len(traces) / 2
    length = len(text.split() if swiped else text)
    needed = max(NEARLY_ALL * length, 2)
    if len(traces) < 2 * needed:
        return
    for heading in unused:
        firsts = (trace[0].row for trace in traces)
        parts = [list(part) for _, part in groupby(firsts, sheet[heading].__getitem__)]
        if len(parts) > 1 and min(map(len, parts)) >= needed:
            raise sheet.error(
                parts[1][0],
                f"the column {heading} changes here, and the text seems to be typed again; "
                f"say --column condition={heading} or --column id={heading}, or --ignore {heading}",
            )
    if len(traces) >= 2 * length:
        conversion.notes.append(
            "some utterances have twice the strokes that their text needs; if it was typed again, "
            "add a column that says so, such as trial"
        )
