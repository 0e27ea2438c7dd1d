"""AOSP's .combined word lists: a line of attributes for each word, and for each of its bigrams."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from keyfst import files
from keyfst.errors import InputError

OPENING = re.compile(r"\s*(dictionary=[^,\s]*,|word=[^,]+,).*\w=")
# `f` runs from 0 to 255 on a scale of logarithms, which we take to have so many steps to a nat.
STEPS_PER_NAT, STEPS_PER_BIGRAM, MOST = 12, 64, 255
_CURE = "write each entry as `word=hello,f=120`, with f from 0 to 255"


class Word(NamedTuple):
    text: str
    occurrences: float  # 0 if it is no word.
    offensive: bool
    followers: dict[str, int]  # With how often each counts as seen.
    shortcuts: list[str]  # What it is typed for.


def read_combined(lines: Iterable[tuple[int, str]], path: files.StrPath) -> Iterator[Word]:
    word = None
    for number, line in lines:
        if not (line := line.strip()) or line.startswith(("#", "dictionary=")):
            continue
        pairs = (field.partition("=") for field in line.replace("’", "'").split(","))
        fields = {name.strip(): value.strip() for name, _, value in pairs}
        kind, text = next(iter(fields.items()))
        try:
            if kind == "word":
                yield from [word] if word else ()
                word = _word(text, fields)
            elif word and kind == "bigram":
                word.followers[text] = 1 + _level(fields) // STEPS_PER_BIGRAM
            elif word and kind == "shortcut":
                word.shortcuts.append(text)
            elif not (word and kind.startswith(("ngram", "prev_word"))):  # A phone's own history.
                raise ValueError
        except (KeyError, ValueError):
            raise InputError(f"cannot read {line[:60]!r}; {_CURE}", path, number) from None
    yield from [word] if word else ()


def _word(text: str, fields: dict[str, str]) -> Word:
    """A frequency of 0 is the oldest way to mark a word that must not be offered."""
    flags = {name for name, value in fields.items() if value.lower() == "true"}
    flags.update(re.findall(r"\w+", fields.get("flags", "")))
    if not text:
        raise ValueError
    if flags & {"not_a_word", "nonword", "beginning_of_sentence"}:
        return Word(text, 0, False, {}, [])
    level = _level(fields)
    offensive = not level or bool(flags & {"possibly_offensive", "offensive", "blacklisted"})
    return Word(text, math.exp(level / STEPS_PER_NAT), offensive, {}, [])


def _level(fields: dict[str, str]) -> int:
    if not 0 <= (level := int(fields["f"])) <= MOST:
        raise ValueError
    return level
