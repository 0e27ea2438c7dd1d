"""A table's data, held whole and by column. A row is a number, counted from 0."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from operator import ne

from keyfst.errors import InputError
from keyfst.logs.conversion import Conversion
from keyfst.logs.events.columns import LABELS, Columns
from keyfst.logs.tables import Block, Row, Table
from keyfst.skipped import is_total


class Sheet:
    def __init__(self, table: Table, columns: Columns, conversion: Conversion) -> None:
        self.table, self._lines = table, array("q")
        self._cells: list[list[str]] = [[] for _ in table.headings]
        self._known: list[dict[str, str]] = [{} for _ in table.headings]  # Most cells recur.
        for lines, rows in _data_blocks(table, columns, conversion):
            self._lines.extend(lines)
            given = zip_longest(*rows, fillvalue="")
            for column, known in zip(self._cells, self._known, strict=True):
                cells = next(given, None) or [""] * len(rows)
                column += map(known.setdefault, cells, cells)
        for column, known in zip(self._cells, self._known, strict=True):
            if any(map(ne, known, map(str.strip, known))):
                known |= {cell: cell.strip() for cell in known}
                column[:] = map(known.__getitem__, column)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, heading: str) -> list[str]:
        return self._cells[self.table.columns[heading]]

    def distinct(self, heading: str) -> Iterable[str]:
        """A column's cells in order, with few repeats."""
        return self._known[self.table.columns[heading]].values()

    def error(self, row: int, problem: str) -> InputError:
        return InputError(problem, self.table.path, self._lines[row])


def _data_blocks(table: Table, columns: Columns, conversion: Conversion) -> Iterator[Block]:
    width, usual_size = len(table.headings), None
    for lines, rows in table.blocks():
        usual_size = usual_size or len(rows[0])
        firsts = map(str.strip, {cells[0] for cells in rows})
        if max(map(len, rows)) <= width and not any(map(is_total, firsts)):
            yield lines, rows
            continue
        kept = []
        for row in map(table.row, lines, rows):
            if row.size > width and (row.size > usual_size or "".join(row.cells[width:]).strip()):
                raise row.error(
                    f"the row has {row.size} cells under {width} headings; write numbers such as "
                    f"1,050 without the mark, and put quotes around text with a "
                    f"{table.separator!r} in it"
                )
            if _is_sum(row, columns):
                conversion.drop("a row of totals", row.error(repr(row.cells[0])))
            else:
                kept.append(row)
        yield [row.line for row in kept], [row.cells for row in kept]


def _is_sum(row: Row, columns: Columns) -> bool:
    """Someone may also have typed the word total."""
    if not is_total(row.cells[0].strip()):
        return False
    first = row.table.headings[0]
    words = [h for field in (*LABELS, "text", "stroke", "event") for h in columns.get(field, ())]
    is_prompt = first in columns.get("text", ()) and row.cells[0].islower()
    return not is_prompt and not any(row.get(heading) for heading in words if heading != first)
