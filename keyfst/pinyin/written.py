"""Pinyin as people write it down: with or without spaces, tone marks and tone numbers."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator
from itertools import islice

from keyfst.lexicon.units import MAX_LETTERS

MAX_CUTS = 256  # Of one reading, to choose among. Real ones have a few.
_TONE_MARKS = re.compile("[\u0300-\u0307\u030c]")
_SEPARATORS = re.compile(r"[\s\d'’·,_-]+")
_LONGEST = len("zhuang")


def syllables_of(
    reading: str,
    phrase: str,
    known: Container[str],
    matching: Callable[[str, bool], str] = lambda *_: "",
) -> list[str]:
    """`reading` in `known` syllables, or none. `matching` gives the characters of a syllable.

    The phrase settles doubt: xian is xi an for two characters, and fangan is fang an for 方案.
    """
    letters = _TONE_MARKS.sub("", unicodedata.normalize("NFKD", reading).lower())
    letters = _SEPARATORS.sub(" ", re.sub("u[\u0308:]", "v", letters)).strip()

    def fit(cut: list[str]) -> tuple[bool, int, int]:
        pairs = zip(phrase, cut, strict=False)
        agreeing = sum(character in matching(syllable, False) for character, syllable in pairs)
        return len(cut) == len(phrase), agreeing, -len(cut)

    return max(islice(_cuts(letters, known, set()), MAX_CUTS), key=fit, default=[])


def _cuts(letters: str, known: Container[str], dead_ends: set[str]) -> Iterator[list[str]]:
    if not letters:
        yield []
    elif letters not in dead_ends and len(letters) <= (_LONGEST + 1) * MAX_LETTERS:
        found = False
        for size in range(min(_LONGEST, len(letters)), 0, -1):
            written = letters[:size]
            # The u of ju and nue is an ü, which a model may write either way.
            spellings = written, written.replace("ue", "ve"), re.sub("(?<=[jqxy])v", "u", written)
            if syllable := next((spelling for spelling in spellings if spelling in known), None):
                for rest in _cuts(letters[size:].lstrip(), known, dead_ends):
                    found = True
                    yield [syllable, *rest]
        if not found:
            dead_ends.add(letters)
