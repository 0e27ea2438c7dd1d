"""Delimited text as spreadsheets save it."""

import csv
import math
from collections.abc import Callable, Iterator, Sequence

import msgspec

from keyfst import files
from keyfst.errors import InputError

SEPARATORS = ",\t;| "
MAX_TITLE_ROWS = 10


class _Columns(dict[str, int]):
    """By heading, in any case. One that the table lacks gets the empty cell that ends each row."""

    def __missing__(self, heading: str) -> int:
        self[heading] = self.get(heading.lower(), -1)
        return self[heading]


class Table:
    """The rows below the line that holds the `required` headings, whatever separates them.

    `fits` may ask more of that line's headings, which it gets in lower case.
    """

    def __init__(
        self,
        path: files.StrPath,
        required: Sequence[str],
        fits: Callable[[Sequence[str]], bool] = lambda _: True,
    ) -> None:
        self.path, self._lines = path, files.read_lines(path)
        self._header, self.separator, self.headings = _find_header(
            self._lines, required, fits, path
        )
        self.columns = _Columns({heading: at for at, heading in enumerate(self.headings)})

    def __iter__(self) -> Iterator["Row"]:
        headings, blank = self.headings, [""] * len(self.headings)
        for line, cells in self._records():
            # Files that were joined repeat their headings.
            repeats = cells[0].strip().lower() == headings[0] and _headings(cells) == headings
            if not repeats:
                yield Row([*cells, *blank[len(cells) :], ""], len(cells), self, line)

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """The first line and the cells of each row that is not blank."""
        ended, spaced, width = False, self.separator == " ", len(self.headings)

        def lines() -> Iterator[str]:
            nonlocal ended
            yield from (f"{line}\n" for _, line in self._lines)
            ended = True

        reader = csv.reader(lines(), delimiter=self.separator, skipinitialspace=not spaced)
        first = self._header + 1
        try:
            for cells in reader:
                last = self._header + reader.line_num
                if ended or (last > first and any(map(self._holds_rows, cells))):
                    raise csv.Error
                # Several spaces line columns up, unless they stand for empty cells.
                if spaced and len(filled := [cell for cell in cells if cell]) >= width:
                    cells = filled
                if (joined := "".join(cells).strip()) and not joined.startswith("```"):
                    yield first, cells
                first = last + 1
        except csv.Error as error:
            cure = 'close it, or double it as in "a ""quoted"" word"'
            problem = f"a quote is not closed, and takes in the rows below; {cure}"
            raise InputError(problem, self.path, first) from error

    def _holds_rows(self, cell: str) -> bool:
        return "\n" in cell and cell.count(self.separator) >= len(self.headings) - 1


class Row(msgspec.Struct, gc=False):
    cells: list[str]  # Filled up with empty ones.
    size: int  # Without those.
    table: Table
    line: int

    def get(self, heading: str) -> str:
        return self.cells[self.table.columns[heading]].strip()

    def number(self, heading: str) -> float:
        text = self.cells[self.table.columns[heading]]
        return self.parse(text if self.table.separator == "," else text.replace(",", "."), heading)

    def numbers(self, heading: str) -> list[float]:
        return [self.parse(text, heading) for text in self.get(heading).split(",")]

    def parse(self, text: str, heading: str) -> float:
        try:
            if math.isfinite(value := float(text)):
                return value
        except ValueError:
            pass
        raise self.error(f"{heading} is {text[:40]!r}; write a plain number there, or drop the row")

    def error(self, problem: str) -> InputError:
        return InputError(problem, self.table.path, self.line)


def _headings(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_header(
    lines: Iterator[tuple[int, str]],
    required: Sequence[str],
    fits: Callable[[Sequence[str]], bool],
    path: files.StrPath,
) -> tuple[int, str, list[str]]:
    for number, line in lines:
        for separator in SEPARATORS:
            headings = _headings(
                next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            )
            if set(_headings(required)) <= set(headings) and fits(headings):
                return number, separator, headings
        if number > MAX_TITLE_ROWS:
            break
    problem = f"no line at the top has the headings {', '.join(required) or 'x, y'}"
    raise InputError(f"{problem}; check --from, and for csv name the columns with --column", path)
