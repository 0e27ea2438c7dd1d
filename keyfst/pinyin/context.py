"""What the text before the cursor means for the next word."""

import re
from functools import lru_cache

from keyfst._native import NO_HISTORY, UNKNOWN, last_word
from keyfst.lexicon.units import NUMBER_TEXT, UNKNOWN_TEXT
from keyfst.model import Model
from keyfst.pinyin.rules import HAN, is_han

LONGEST_WORD, WORDS, CHARACTERS = 4, 2, 2
ECHOED = 128  # So many of the last characters are likely to be said again.
SENTENCE_START = 0  # The token.
_FULL_WIDTH = str.maketrans(",;:?!()", "，；：？！（）")
_LAST_CHARACTERS = re.compile(f"[{HAN}]+$")
_LATIN_OR_NUMBER = re.compile(r"(?:[A-Za-z]+|\d+)$")
_PARTS = re.compile(rf"[{HAN}]+|[A-Za-z]+|\d+|\S")


def token_text(word: str) -> str:
    """The language model's name for a word, a mark, a number or anything else."""
    if is_han(word):
        return word
    if word[0].isdigit():
        return NUMBER_TEXT
    if word.isascii() and word.isalpha():
        return word.lower()
    return word.translate(_FULL_WIDTH) if len(word) == 1 and not word.isalpha() else UNKNOWN_TEXT


def token_texts(word: str) -> list[str]:
    """For a word such as 5kg or T恤, a name for each part."""
    return [token_text(part) for part in _PARTS.findall(word)]


@lru_cache(256)  # Nearly all are marks.
def token_of(model: Model, word: str) -> int:
    return model.token(token_text(word)) or UNKNOWN


def history(model: Model, context: str) -> int:
    return ending(model, context)[0]


def ending(model: Model, context: str) -> tuple[int, tuple[int, str, bytes]]:
    """The language model's state after `context`; and `Preceding`, of native/search/mixing.h."""
    if not context:  # An input method often starts in the middle of a sentence that it cannot see.
        return NO_HISTORY, (UNKNOWN, "", b"")
    tokens = _last_tokens(model, context)
    state = model.native.score(model.native.start(), tokens)[1]
    han = _LAST_CHARACTERS.search(context[-CHARACTERS:])
    said = context[-ECHOED:].encode(errors="replace")
    return state, (tokens[-1] if tokens else SENTENCE_START, han[0] if han else "", said)


def _last_tokens(model: Model, context: str) -> list[int]:
    """Of its last sentence. Words are found by longest match from the end."""
    rest = context[-40:].rpartition("\n")[2].rstrip()
    tokens: list[int] = []
    while rest and len(tokens) < WORDS and rest[-1] not in "。！？!?":
        if han := _LAST_CHARACTERS.search(rest, len(rest) - LONGEST_WORD):
            token, size = last_word(model.native, han[0])
        else:
            size = len(latin[0]) if (latin := _LATIN_OR_NUMBER.search(rest)) else 1
            token = token_of(model, rest[-size:])
        tokens.insert(0, token)
        rest = rest[:-size].rstrip()
    return tokens
