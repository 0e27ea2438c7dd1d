"""Word lists: a word on each line, perhaps with its count."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np

from keyfst import files
from keyfst.errors import InputError
from keyfst.text import is_total

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[.,'\s]\d{3})+")
_HEADING = re.compile(r"(?!nan$|inf)[^\W\d][\w ]+", re.IGNORECASE)
_SPECIAL_START = re.compile(r"'*[#=+@-]")  # Of a comment here, or of a spreadsheet's formula.
MAX_HEADINGS = 2
_CURE = "write a word on each line, alone or followed by a tab and a plain count"
# Kneser-Ney's unigrams count contexts, which grow more slowly than occurrences.
FLATTENING = 0.8


def read_word_list(path: files.StrPath) -> dict[str, float]:
    """Each word's count, in the file's order; 1 if it has none. Titles and a total are skipped."""
    counts: dict[str, float] = {}
    headings: list[int] = []
    counted, total = False, 0.0
    for number, line in files.read_lines(path):
        line = line.strip(" \t;,")
        if not line or line.startswith(("#", "```")):
            continue
        separator = next((mark for mark in "\t;," if mark in line), " ")
        entry, _, figure = (field.strip(' "') for field in line.partition(separator))
        at_top = not counted and len(counts) < 2 and len(headings) < MAX_HEADINGS
        spoiled_count = separator == "\t" and figure.rpartition(" ")[2].isdigit()  # "about 12"
        if at_top and _HEADING.fullmatch(figure) and not spoiled_count:
            headings.append(number)
            if separator != " ":  # What stands above a table's headings is its title.
                counts, total = {}, 0
            continue
        count = _count(figure)
        if not 0 <= count < math.inf:
            raise InputError(f"cannot read {line[:60]!r}; {_CURE}", path, number)
        if counted and count == total and is_total(entry):
            continue
        counted, total = counted or bool(figure), total + count
        for word in entry.replace("’", "'").split() if count else ():
            word = word.removeprefix("'") if _SPECIAL_START.match(word) else word
            counts[word] = counts.get(word, 0) + count
    if not counts:
        raise InputError(f"no words found; {_CURE}", path, headings[0] if headings else None)
    return counts


def word_list_line(word: str, count: int) -> str:
    """An apostrophe keeps a word plain text, both for a spreadsheet and for `read_word_list`."""
    return f"'{word}\t{count}" if _SPECIAL_START.match(word) else f"{word}\t{count}"


def _count(figure: str) -> float:
    """NaN if it is no number, or if, like 1.200, it could be two."""
    if _THOUSANDS.fullmatch(figure):
        return math.nan
    try:
        return float(figure or 1)
    except ValueError:
        return math.nan


def mix(lists: Iterable[Mapping[str, float]]) -> tuple[dict[str, float], dict[str, float]]:
    """The lists' average distribution over lower-cased words, and their votes for each casing."""
    folded: defaultdict[str, float] = defaultdict(float)
    casings: defaultdict[str, float] = defaultdict(float)
    for counts in lists:
        weights = _weights(counts)
        cased = any(not word.islower() for word in counts)
        for word, weight in zip(counts, weights, strict=True):
            folded[word.lower()] += weight
            if cased:
                casings[word] += weight
    total = sum(folded.values())
    return {word: weight / total for word, weight in folded.items()}, dict(casings)


def _weights(counts: Mapping[str, float]) -> list[float]:
    values, share = np.fromiter(counts.values(), float), 1.0
    if values.max() <= 2 * values.min():
        # Without counts, the order is taken for a ranking, unless it is the alphabet's.
        ascending = sum(a.lower() <= b.lower() for a, b in pairwise(counts))
        if len(values) > 1000 and ascending < 0.8 * len(values):
            values = (np.arange(len(values)) + 10.0) ** -1.4
        else:
            share = 0.1
    values = values**FLATTENING
    return (values * share / values.sum()).tolist()
