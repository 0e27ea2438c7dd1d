"""Delimited text as spreadsheets save it."""

import csv
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from keyfst import files
from keyfst.errors import InputError

SEPARATORS = ",\t;| "
MAX_TITLE_ROWS = 10


@dataclass
class Row:
    cells: dict[str, str]  # By lower-case heading.
    path: files.StrPath
    line: int
    decimal_comma: bool

    def get(self, heading: str) -> str:
        return self.cells.get(heading.lower(), "").strip()

    def number(self, heading: str) -> float:
        text = self.get(heading)
        return self._parse(text.replace(",", ".") if self.decimal_comma else text, heading)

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
        return InputError(problem, self.path, self.line)


def read_rows(path: files.StrPath, required: Sequence[str]) -> Iterator[Row]:
    """The rows below the line that holds the `required` headings, whatever separates them."""
    lines = files.read_lines(path)
    header, separator, headings = _find_header(lines, required, path)
    reader = csv.reader(
        (f"{line}\n" for _, line in lines), delimiter=separator, skipinitialspace=True
    )
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and _headings(cells) != headings:
                named = dict(zip(headings, cells, strict=False))
                yield Row(named, path, header + reader.line_num, separator != ",")
    except csv.Error as error:
        raise InputError(f"{error}; check the quotes", path, header + reader.line_num) from error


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
