"""Where a space that nobody typed belongs: around a swipe, or after a chosen word."""

import unicodedata
from enum import Enum, auto

from keyfst.language import Language
from keyfst.text.tokens import Kind, kind_of

_CLOSING, _JOINING = frozenset(".,:;!?…%"), frozenset("-/@_")
_OPENING, _APOSTROPHES = frozenset("#¿¡"), frozenset("'’")


class Side(Enum):
    """What a token leans on."""

    NEITHER = auto()
    LEFT = auto()
    RIGHT = auto()
    BOTH = auto()


class Spacing:
    def __init__(self, language: Language) -> None:
        pairs = ['""', *language.quotes.split()]
        self._opening, self._closing = ({pair[side] for pair in pairs} for side in (0, 1))
        self._standalone = set(language.clitics.split()) - set(language.endings.split())

    def side(self, token: str, before: str) -> Side:
        kind, first = kind_of(token), token[0]
        if kind is Kind.SPACE:
            return Side.BOTH
        if kind is Kind.CLITIC:
            return Side.NEITHER if "'" + token[1:].lower() in self._standalone else Side.LEFT
        if kind is Kind.ADDRESS and first == "@" and "." in token:  # An address's second half.
            return Side.LEFT
        if kind not in (Kind.MARK, Kind.STOP) or (first in ":;" and len(token) > 1):
            return Side.NEITHER
        if first in _JOINING:
            return Side.BOTH
        if kind is Kind.STOP or first in _CLOSING:
            return Side.LEFT
        return self._side_of_bracket(first, before)

    def _side_of_bracket(self, mark: str, before: str) -> Side:
        if mark in _APOSTROPHES:
            return Side.LEFT if before[-1:].strip() else Side.RIGHT
        if mark in self._opening and mark in self._closing:
            return Side.LEFT if before.rpartition("\n")[2].count(mark) % 2 else Side.RIGHT
        if mark in self._closing:
            return Side.LEFT
        if mark in self._opening or mark in _OPENING:
            return Side.RIGHT
        sides = {"Ps": Side.RIGHT, "Pi": Side.RIGHT, "Pe": Side.LEFT, "Pf": Side.LEFT}
        return sides.get(unicodedata.category(mark), Side.NEITHER)
