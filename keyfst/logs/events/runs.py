"""Cutting a table's rows into utterances."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from keyfst.logs.conversion import Conversion
from keyfst.logs.events.columns import LABELS, Columns
from keyfst.logs.events.gathering import Trace
from keyfst.logs.tables import Row, Table
from keyfst.skipped import is_total

# Strokes that are this share of a prompt's letters, or of its words if swiped, could have typed it.
NEARLY_ALL = 0.8
SWIPE_POINTS = 5


class Run(NamedTuple):
    labels: dict[str, str]  # By field.
    rows: list[Row]


def data_rows(table: Table, columns: Columns, conversion: Conversion) -> Iterator[Row]:
    width = len(table.headings)
    words = [h for field in (*LABELS, "text", "stroke", "event") for h in columns.get(field, ())]
    usual_size = None
    for row in table:
        usual_size = usual_size or row.size
        if row.size > width and (row.size > usual_size or any(map(str.strip, row.cells[width:]))):
            raise row.error(
                f"the row has {row.size} cells under {width} headings; write numbers such as 1,050 "
                f"without the mark, and put quotes around text with a {table.separator!r} in it"
            )
        if is_total(row.cells[0].strip()) and _is_sum(row, words, columns):
            conversion.drop("a row of totals", row.error(repr(row.cells[0])))
        else:
            row.cells[:] = map(sys.intern, row.cells)  # All rows are held, and most cells recur.
            yield row


def _is_sum(row: Row, words: Sequence[str], columns: Columns) -> bool:
    """Someone may also have typed the word total."""
    first = row.table.headings[0]
    others = (row.get(heading) for heading in words if heading != first)
    is_prompt = first in columns.get("text", ()) and row.cells[0].islower()
    return not is_prompt and not any(others)


def runs(rows: Sequence[Row], columns: Columns) -> list[Run]:
    """An utterance is a run of rows with the same labels and text.

    Spreadsheets often give these on the first row only, so an empty cell repeats the one above.
    """
    fields = [field for field in (*LABELS, "text") if field in columns]
    headings = [heading for field in fields for heading in columns[field]]
    found: list[Run] = []
    current = dict.fromkeys(headings, "")
    for row in rows:
        given = {heading: value for heading in headings if (value := row.get(heading))}
        changed = [heading for heading, value in given.items() if current[heading] != value]
        if changed or not found:
            if set(changed) & set(columns.get("id", ())):  # Another id has a prompt of its own.
                current |= dict.fromkeys(columns.get("text", ()), "")
            current |= given
            found.append(Run({field: current[columns[field][0]] for field in fields}, []))
        elif _states_again(given, found[-1], columns):
            found.append(Run(found[-1].labels, []))
        found[-1].rows.append(row)
    return found


def _states_again(given: dict[str, str], run: Run, columns: Columns) -> bool:
    """Whether a prompt that only first rows give is given once more, with no id to tell."""
    return "id" not in columns and any(
        heading in given and not run.rows[-1].get(heading) for heading in columns.get("text", ())
    )


def check_single(
    traces: Sequence[Trace], text: str, unused: Sequence[str], conversion: Conversion
) -> None:
    """Refuse a prompt that was typed several times, once for each value of an unknown column."""
    swiped = sum(len(trace) >= SWIPE_POINTS for trace in traces) > len(traces) / 2
    length = len(text.split() if swiped else text)
    needed = max(NEARLY_ALL * length, 2)
    if not text or len(traces) < 2 * needed:
        return
    for heading in unused:
        values = [(trace[0].row.get(heading), trace[0].row) for trace in traces]
        parts = [[row for _, row in part] for _, part in groupby(values, itemgetter(0))]
        if len(parts) > 1 and min(map(len, parts)) >= needed:
            raise parts[1][0].error(
                f"the column {heading} changes here, and the text seems to be typed again; "
                f"say --column condition={heading} or --column id={heading}, or --ignore {heading}"
            )
    if len(traces) >= 2 * length:
        conversion.notes.append(
            "some utterances have twice the strokes that their text needs; if it was typed again, "
            "add a column that says so, such as trial"
        )
