"""Word lists: a word on each line, perhaps with its count."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np

from keyfst import files
from keyfst.errors import InputError

_SEPARATOR = re.compile(r"\s*[\t;,]\s*|\s+")
_CURE = "write a word on each line, alone or followed by a tab and its count"
# Kneser-Ney's unigrams count contexts, which grow more slowly than occurrences.
FLATTENING = 0.8


def read_word_list(path: files.StrPath) -> dict[str, float]:
    """Each word's count, in the file's order; 1 if it has none. Title rows are skipped."""
    counts: dict[str, float] = {}
    headings: list[int] = []
    counted = False
    for number, line in files.read_lines(path):
        fields = [field.strip('"') for field in _SEPARATOR.split(line.strip(" \t;,"))]
        if not fields[0] or fields[0].startswith("#"):
            continue
        try:
            word, count = (fields[0], 1.0) if len(fields) == 1 else (fields[0], float(fields[1]))
            if len(fields) > 2 or not 0 <= count < math.inf:
                raise ValueError(line)
        except ValueError:
            if counted or len(counts) > 1 or len(headings) > 1 or re.search(r"\s-?\d\S*$", line):
                raise InputError(f"cannot read {line[:60]!r}; {_CURE}", path, number) from None
            headings.append(number)
            continue
        counted |= len(fields) == 2
        word = word.replace("’", "'")
        if count > 0:
            counts[word] = counts.get(word, 0) + count
    if not counts:
        raise InputError(f"no words found; {_CURE}", path, headings[0] if headings else None)
    return counts


def mix(lists: Iterable[Mapping[str, float]]) -> tuple[dict[str, float], dict[str, float]]:
    """The lists' average distribution over lower-cased words, and their votes for each casing."""
    folded: Counter[str] = Counter()
    casings: Counter[str] = Counter()
    for counts in lists:
        weights = _weights(counts)
        cased = any(not word.islower() for word in counts)
        for word, weight in zip(counts, weights, strict=True):
            folded[word.lower()] += weight  # type: ignore[assignment]
            if cased:
                casings[word] += weight  # type: ignore[assignment]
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
