"""Delimited text as spreadsheets save it."""

import csv
import io
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, islice

import msgspec

from keyfst import files
from keyfst.errors import InputError

BYTES_AT_ONCE, ROWS_AT_ONCE = 1 << 14, 500
SEPARATORS = ",\t;| "
MAX_TITLE_ROWS = 10
FENCE = "```"

Block = tuple[Sequence[int], list[list[str]]]  # Some rows: the first line of each, and its cells.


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
        self.path, self._ended = path, False
        self._lines = chain.from_iterable(map(io.StringIO, self._texts()))
        self._header, self.separator, self.headings = _find_header(
            enumerate(self._lines, 1), required, fits, path
        )
        self.columns = _Columns({heading: at for at, heading in enumerate(self.headings)})

    def __iter__(self) -> Iterator["Row"]:
        return chain.from_iterable(map(self.row, *block) for block in self.blocks())

    def row(self, line: int, cells: list[str]) -> "Row":
        return Row(
            cells + [""] * max(len(self.headings) - len(cells) + 1, 1), len(cells), self, line
        )

    def blocks(self) -> Iterator[Block]:
        """The rows that hold data. No block is empty."""
        for lines, rows in self._records():
            if self.separator == " ":
                rows = list(map(self._without_padding, rows))
            firsts = {cells[0].strip().lower() if cells else "" for cells in rows}
            if {"", self.headings[0]} & firsts or "`" in "".join(firsts):
                kept = list(map(self._is_data, rows))
                lines, rows = list(compress(lines, kept)), list(compress(rows, kept))
            if rows:
                yield lines, rows

    def _texts(self) -> Iterator[str]:
        yield from map(files.Lines.text, files.read_line_blocks(self.path, BYTES_AT_ONCE))
        yield "\n"  # A row of its own, unless a quote is open.
        self._ended = True

    def _records(self) -> Iterator[Block]:
        skips = self.separator != " "
        reader = csv.reader(self._lines, delimiter=self.separator, skipinitialspace=skips)
        while not self._ended:
            before, first = reader.line_num, self._header + reader.line_num + 1
            rows: list[list[str]] = []
            try:
                rows += islice(reader, ROWS_AT_ONCE)
            except csv.Error as error:
                raise self._unclosed(self._first_lines(rows, first)[-1]) from error
            if reader.line_num - before == len(rows):
                yield range(first, first + len(rows)), rows
                continue
            lines = self._first_lines(rows, first)[:-1]
            if self._ended and rows[-1]:
                raise self._unclosed(lines[-1])
            yield lines, rows

    def _first_lines(self, rows: list[list[str]], first: int) -> list[int]:
        """Of rows whose cells may hold line breaks, and of the row after them."""
        lines = [first]
        for cells in rows:
            if any(map(self._holds_rows, cells)):
                raise self._unclosed(lines[-1])
            lines.append(lines[-1] + 1 + "".join(cells).count("\n"))
        return lines

    def _unclosed(self, line: int) -> InputError:
        cure = 'close it, or double it as in "a ""quoted"" word"'
        problem = f"a quote is not closed, and takes in the rows below; {cure}"
        return InputError(problem, self.path, line)

    def _without_padding(self, cells: list[str]) -> list[str]:
        """Several spaces line columns up, unless they stand for empty cells."""
        filled = list(filter(None, cells))
        return filled if len(filled) >= len(self.headings) else cells

    def _is_data(self, cells: list[str]) -> bool:
        """Files that were joined repeat their headings."""
        joined = "".join(cells).strip()
        return bool(joined) and not joined.startswith(FENCE) and _headings(cells) != self.headings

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
        raise self.error(no_number(text, heading))

    def error(self, problem: str) -> InputError:
        return InputError(problem, self.table.path, self.line)


def no_number(text: str, heading: str) -> str:
    return f"{heading} is {text[:40]!r}; write a plain number there, or drop the row"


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
