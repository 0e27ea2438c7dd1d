"""Subword units: a text with a left and a right binding class. Class 0 is a word boundary."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

UNKNOWN_TEXT, NUMBER_TEXT, HYPHEN = "<unk>", "<num>", "-"
MAX_LETTERS = 64
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_NOTATION = re.compile(r"(?:([1-9]\d?)\|)?(.+?)(?:\|([1-9]\d?))?", re.DOTALL)


class Unit(NamedTuple):
    """Written `foot|1`, `1|ball` or `1|ball|1`; class 0 is left out."""

    text: str
    left: int = 0
    right: int = 0

    @classmethod
    def parse(cls, notation: str) -> "Unit":
        match = _NOTATION.fullmatch(notation) if "|" in notation else None
        if match is None:
            return cls(notation)
        return cls(match[2], int(match[1] or 0), int(match[3] or 0))

    def __str__(self) -> str:
        left, right = f"{self.left}|" if self.left else "", f"|{self.right}" if self.right else ""
        return f"{left}{self.text}{right}"

    @property
    def is_placeholder(self) -> bool:
        """Whether this is a token such as <s> or <unk>, which nobody types."""
        return self.text.startswith("<") and self.text.endswith(">")

    @property
    def unknown(self) -> "Unit":
        """The token for units of this binding type that the language model lacks."""
        return Unit(UNKNOWN_TEXT, self.left, self.right)


RESERVED = (Unit("<s>"), Unit("</s>"), Unit(UNKNOWN_TEXT))


def is_word(text: str) -> bool:
    return len(text) <= MAX_LETTERS and is_letters(text.replace("'", "").replace(HYPHEN, ""))


def is_letters(text: str) -> bool:
    """Whether it is nothing but letters, and the marks and joiners that combine with them."""
    if text.isalpha() or text.isascii():
        return text.isalpha()
    rest = (c for c in text if not c.isalpha() and c not in _JOINERS)
    return text[0].isalpha() and all(unicodedata.category(c)[0] == "M" for c in rest)


def compound(parts: Sequence[str]) -> list[Unit]:
    """The units of a word with these parts. The last part carries the word's case."""
    if len(parts) == 1:
        return [Unit(parts[0])]
    first, *inner, last = (part.lower() for part in parts)
    if parts[0][0].isupper():
        last = last[0].upper() + last[1:]
    return [Unit(first, 0, 1), *(Unit(part, 1, 1) for part in inner), Unit(last, 1, 0)]


def sort_key(unit: Unit) -> tuple[bool, int, str, str, int]:
    """Placeholders first, and then the lexicon's own order, which compresses best."""
    return not unit.is_placeholder, unit.left, unit.text.lower(), unit.text, unit.right
