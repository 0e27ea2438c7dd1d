"""Latin words among pinyin, which are copied as they were typed."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from keyfst._native import UNKNOWN
from keyfst.model import Model
from keyfst.pinyin.spelling import Cuts

# In nats, on top of the language model's cost. The values were chosen on mixed training sentences.
LOWER_CASE_COST, LIKE_PINYIN_COST, UNKNOWN_COST = 1.0, 4.0, 7.0
# For each letter of an unknown word. One that nobody could pronounce may well be initials.
CAPITAL_LETTER_COST, LETTER_COST, UNPRONOUNCEABLE_LETTER_COST = 1.0, 2.5, 6.0
LONGEST_NAME = 16  # Of the unknown capitalised words that are looked for within a run.
SHORTEST_LIKE_PINYIN = 4  # A shorter word that is also pinyin, such as he, is never meant.
_ACRONYMS = re.compile("[A-Z]{2,}|[A-Z](?![a-z])")

Span = tuple[int, int, float, int]  # Start, end, cost and token.


class LatinWords:
    """A model's Latin words, which are in lower case. Threads may share this."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._tokens = range(model.token_count)
        self._look_up = lru_cache(1 << 14)(self._first_from)

    def _first_from(self, prefix: str) -> tuple[bool, int | None]:
        """Whether any word starts so, and the token of this very one. Tokens are sorted by text."""
        at = bisect_left(self._tokens, prefix, key=self._model.text)
        text = self._model.text(at) if at in self._tokens else ""
        return text.startswith(prefix), at if text == prefix else None

    def spans(self, typed: str, cuts: Cuts, expected: bool) -> Iterator[Span]:
        """The parts of a run of letters that may be words. A number makes a unit `expected`."""
        lower, size = typed.lower(), len(typed)
        marked = expected or lower != typed
        if known := self._model.token(lower):
            yield 0, size, 0 if marked else LOWER_CASE_COST + LIKE_PINYIN_COST * cuts.whole, known
        elif cuts.whole:
            if marked:
                yield 0, size, UNKNOWN_COST + size * LETTER_COST, UNKNOWN
        elif marked or _is_pronounceable(lower):
            yield 0, size, _unknown_cost(typed), UNKNOWN
        else:
            yield 0, size, UNKNOWN_COST + size * UNPRONOUNCEABLE_LETTER_COST, UNKNOWN
        if typed.isascii():
            inner = self._within(typed, lower, cuts)
            yield from (span for span in inner if span[1] - span[0] < size)

    def _within(self, typed: str, lower: str, cuts: Cuts) -> Iterator[Span]:
        """A word in lower case must stand between whole syllables, or initials would spell many."""
        size, reached = len(typed), {0}
        capitals = {at for at, c in enumerate(typed) if c.isupper()} if typed != lower else set()
        for found in _ACRONYMS.finditer(typed) if capitals else ():
            reached.add(found.end())
            yield *found.span(), _unknown_cost(found[0]), UNKNOWN
        for start in range(size):
            if start in capitals and start - 1 not in capitals:
                known = dict(self._from(lower, start))
                for end in range(start + 1, min(start + LONGEST_NAME, size) + 1):
                    if end == size or cuts.ends[end] or end in capitals:
                        if end in known:
                            reached.add(end)
                            yield start, end, 0, known[end]
                        elif typed[start + 1 : end].islower():
                            yield start, end, _unknown_cost(typed[start:end]), UNKNOWN
            elif start in reached:
                for end, token in self._from(lower, start):
                    like_pinyin = cuts.reached[start] and cuts.reached[end]
                    long_enough = end - start >= (SHORTEST_LIKE_PINYIN if like_pinyin else 2)
                    # The last two letters may be a syllable's start.
                    followed = end == size or cuts.ends[end] or (end - start > 2 >= size - end)
                    if long_enough and followed and (like_pinyin or not cuts.whole):
                        reached.add(end)
                        yield start, end, LOWER_CASE_COST + LIKE_PINYIN_COST * like_pinyin, token
            if start in reached:
                reached.update(cuts.ends[start])

    def _from(self, letters: str, start: int) -> Iterator[tuple[int, int]]:
        """The end and the token of each word that starts there."""
        for end in range(start + 1, len(letters) + 1):
            goes_on, token = self._look_up(letters[start:end])
            if not goes_on:
                return
            if token:
                yield end, token


def _is_pronounceable(word: str) -> bool:
    return 5 * sum(map(word.count, "aeiou")) >= len(word) and not re.search("[^aeiouy]{4}", word)


def _unknown_cost(word: str) -> float:
    return UNKNOWN_COST + sum(CAPITAL_LETTER_COST if c.isupper() else LETTER_COST for c in word)
