"""Tables that read well both in a terminal and as Markdown, and tables for programs."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO

_FORMULA = re.compile(r"'*\s*[=+@-]|'*[\t\r]")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [list(headings), *(list(map(_on_one_line, row)) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _on_one_line(cell: object) -> str:
    return " ".join(str(cell).splitlines()).replace("|", r"\|")


class CsvWriter:
    """Text that a spreadsheet would run as a formula gets a ' before it. None is an empty cell."""

    def __init__(self, file: IO[str], headings: Sequence[str]) -> None:
        self._writer = csv.writer(file)
        self._writer.writerow(headings)

    def add(self, row: Iterable[object]) -> None:
        self._writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )
