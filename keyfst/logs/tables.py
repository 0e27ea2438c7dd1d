"""Delimited text as spreadsheets save it."""

import csv
import math
from collections.abc import Iterator, Sequence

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
    """The rows below the line that holds the `required` headings, whatever separates them."""

    def __init__(self, path: files.StrPath, required: Sequence[str]) -> None:
        self.path, self._lines = path, files.read_lines(path)
        self._header, self.separator, self._headings = _find_header(self._lines, required, path)
        self.columns = _Columns({heading: at for at, heading in enumerate(self._headings)})

    def __iter__(self) -> Iterator["Row"]:
        lines = (f"{line}\n" for _, line in self._lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        headings, blank = self._headings, [""] * len(self._headings)
        try:
            for cells in reader:
                if not "".join(cells).strip():
                    continue
                # Files that were joined repeat their headings.
                if cells[0].strip().lower() != headings[0] or _headings(cells) != headings:
                    yield Row(
                        [*cells, *blank[len(cells) :], ""], self, self._header + reader.line_num
                    )
        except csv.Error as error:
            line = self._header + reader.line_num
            raise InputError(f"{error}; check the quotes", self.path, line) from error


class Row(msgspec.Struct, gc=False):
    cells: list[str]
    table: Table
    line: int

    def get(self, heading: str) -> str:
        return self.cells[self.table.columns[heading]].strip()

    def number(self, heading: str) -> float:
        text = self.cells[self.table.columns[heading]]
        return self._parse(text if self.table.separator == "," else text.replace(",", "."), heading)

    def numbers(self, heading: str) -> list[float]:
        return [self._parse(text, heading) for text in self.get(heading).split(",")]

    def _parse(self, text: str, heading: str) -> float:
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
    lines: Iterator[tuple[int, str]], required: Sequence[str], path: files.StrPath
) -> tuple[int, str, list[str]]:
    for number, line in lines:
        for separator in SEPARATORS:
            headings = _headings(
                next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
            )
            if set(_headings(required)) <= set(headings):
                return number, separator, headings
        if number > MAX_TITLE_ROWS:
            break
    problem = f"no line at the top has the headings {', '.join(required)}"
    raise InputError(f"{problem}; check --from, and for csv name the columns with --column", path)
