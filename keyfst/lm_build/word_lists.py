"""Word lists: a word or phrase on each line, perhaps with its count and a note; or AOSP's."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from keyfst import files
from keyfst.errors import InputError
from keyfst.lm_build import combined
from keyfst.skipped import Skipped, is_total

# What a personal dictionary may note beside an entry, apart from a reading.
PAIR, BLOCKED, WORD = "pair", "blocked", "word"
SHORTCUT = "<shortcut>"  # Of what is typed, and the word that it stands for.
MAX_TITLES = 3

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[.,'\s]\d{3})+")
_NUMBER = r"[-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?"
_SPACED_COUNT = re.compile(rf"(.{{0,500}}?[^;, ]) +({_THOUSANDS.pattern}|{_NUMBER})")
_COUNT_FIRST = re.compile(r"\d+[.)]? ")
_HEADING = re.compile(r"(?!nan$|inf)[^\W\d](?!.* \d+$).*", re.IGNORECASE)
_SPECIAL_START = re.compile(r"'*[#`=+@-]")  # Of a comment here, or of a spreadsheet's formula.
_CURE = "write a word on each line, alone or followed by a tab and a plain count"


class Entry(NamedTuple):
    words: list[str]
    occurrences: float
    note: str


class _Row(NamedTuple):
    number: int
    line: str
    text: str
    figure: str = ""
    note: str = ""


def read_word_list(path: files.StrPath) -> dict[str, float]:
    """Each word's count, in the file's order; 1 if it has none."""
    counts: dict[str, float] = {}
    for words, count, note in read_entries(path):
        for word in () if note in (PAIR, BLOCKED, SHORTCUT) else words:
            counts[word] = counts.get(word, 0) + count
    if not counts:
        raise InputError(f"no words found; {_CURE}", path)
    return counts


def read_entries(path: files.StrPath) -> Iterator[Entry]:
    """Each line's entry. A warning names the lines that are none, such as headings and a total."""
    if is_hunspell(path):
        raise InputError("this is a Hunspell dictionary, which only `build` reads; " + _CURE, path)
    if Path(path).suffix == ".aff":
        raise InputError("these are a dictionary's affixes; give the .dic file beside them", path)
    lines = files.read_lines(path)
    opening: list[tuple[int, str]] = []
    for number, line in lines:
        opening.append((number, line))
        if line.strip() and not line.startswith("#"):
            break
    if opening and combined.OPENING.match(opening[-1][1]):
        return _combined_entries(chain(opening, lines), path)
    return _plain_entries(chain(opening, lines), path)


def is_hunspell(path: files.StrPath) -> bool:
    """Word processors keep plain lists in .dic files too. Hunspell's open with their size."""
    file = Path(path)
    if file.suffix != ".dic" or not file.is_file():
        return False
    return file.with_suffix(".aff").is_file() or bool(re.match(rb"\d+\s", files.opening(file, 20)))


def _combined_entries(lines: Iterable[tuple[int, str]], path: files.StrPath) -> Iterator[Entry]:
    for word in combined.read_combined(lines, path):
        words = word.text.split()
        if word.offensive:
            yield Entry(words, 1, BLOCKED)
        elif word.occurrences:
            yield Entry(words, word.occurrences, "")
            for follower, count in word.followers.items():
                yield from (
                    Entry([words[-1], first], count, PAIR) for first in follower.split()[:1]
                )
        for meant in word.shortcuts:
            if len(pair := [*words, *meant.split()]) == 2:
                yield Entry(pair, 1, SHORTCUT)


def _plain_entries(lines: Iterable[tuple[int, str]], path: files.StrPath) -> Iterator[Entry]:
    skipped = Skipped(path)
    rows = list(_rows(lines, skipped))
    start = _first_entry(rows)
    for row in rows[:start]:
        skipped.add(row.number, row.line, "a title or heading; to keep it, give it a count")
    del rows[:start]
    if _ends_in_total(rows):
        row = rows.pop()
        skipped.add(row.number, row.line, "the total of the counts; to keep it, move it up")
    if rows and all(not row.figure and _COUNT_FIRST.match(row.text) for row in rows):
        raise InputError(f"each line starts with a number; {_CURE}", path, rows[0].number)
    found = False
    for number, line, text, figure, note in rows:
        count, words = _count(figure), [_unescaped(word) for word in text.replace("’", "'").split()]
        if not (0 <= count < math.inf and _fits(note, words)):
            raise InputError(f"cannot read {line[:60]!r}; {_CURE}", path, number)
        if count and words:
            found = True
            yield Entry(words, count, _unescaped(note))
        else:
            skipped.add(number, line, "a count of 0" if words else "no word")
    skipped.warn()
    if not found:
        raise InputError(f"no words found; {_CURE}", path)


def entry_line(words: Sequence[str], count: int | None, note: str = "") -> str:
    """What `read_entries` reads back as it was, and a spreadsheet takes for plain text."""
    text = " ".join(map(_escaped, words))
    note = _escaped(" ".join(note.split())) or (WORD if is_total(text) else "")
    return "\t".join(str(field) for field in (text, count, note) if field)


def _escaped(word: str) -> str:
    return f"'{word}" if _SPECIAL_START.match(word) else word


def _unescaped(word: str) -> str:
    return word[1:] if word.startswith("'") and _SPECIAL_START.match(word) else word


def _rows(lines: Iterable[tuple[int, str]], skipped: Skipped) -> Iterator[_Row]:
    for number, line in lines:
        line = line.strip(" \t;,")
        if line.startswith(("#", "```")):
            skipped.add(number, line, "a comment; to keep it, write ' before it")
        elif line:
            text, figure, note, *rest = *_fields(line), "", ""
            if figure == BLOCKED and not note:
                figure, note = "1", BLOCKED
            yield _Row(number, line, text, figure, "\t".join([note, *rest]).strip())


def _fields(line: str) -> Sequence[str]:
    if "\t" in line:
        return [field.strip(' "') for field in line.split("\t")]
    if " " in line and (match := _SPACED_COUNT.fullmatch(line)):
        return [field.strip(' "') for field in match.groups()]
    separator = ";" if ";" in line else ","
    if '"' in line and len(line) < csv.field_size_limit():
        return [field.strip(' "') for field in next(csv.reader([line], delimiter=separator))]
    return [field.strip() for field in line.split(separator)]


def _first_entry(rows: Sequence[_Row]) -> int:
    """Only a table of counts has headings or a title: in a plain list, every line is an entry."""
    top = rows[: MAX_TITLES + 2]
    start = next((at for at, row in enumerate(top) if row.figure and _count(row.figure) >= 0), 0)
    if not start or _HEADING.fullmatch(rows[start - 1].figure):
        return start
    titles = all(" " in row.text and not row.figure for row in rows[:start])
    table = len(rows) > start + 1 and all(row.figure for row in rows[start:])
    return start if titles and table else 0


def _ends_in_total(rows: Sequence[_Row]) -> bool:
    if len(rows) < 2 or not rows[-1].figure or rows[-1].note or not is_total(rows[-1].text):
        return False
    return math.isclose(sum(_count(row.figure) for row in rows[:-1]), _count(rows[-1].figure))


def _fits(note: str, words: Sequence[str]) -> bool:
    """A number or a fourth column is no note, and a reading belongs to one word."""
    if note in ("", BLOCKED):
        return True
    return len(words) == 1 + (note == PAIR) and "\t" not in note and any(map(str.isalpha, note))


def _count(figure: str) -> float:
    """NaN if it is no number, or if, like 1.200, it could be two."""
    if _THOUSANDS.fullmatch(figure):
        return math.nan
    try:
        return float(figure or 1)
    except ValueError:
        return math.nan
