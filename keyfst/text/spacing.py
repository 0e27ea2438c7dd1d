"""Writing what is no word, and the spaces that nobody typed: by a swipe, or after a choice."""

import unicodedata
from enum import Enum, auto

import regex

from keyfst.language import Language
from keyfst.text.casing import Casing
from keyfst.text.place import UNREAD_WORD, Gap
from keyfst.text.tokens import SENTENCE_END, Kind, kind_of, tokeniser

_CLOSING, _JOINING = frozenset(".,:;!?…%"), frozenset("-/@_")
_APOSTROPHES = frozenset("'’")
_OPENING = regex.compile(r"[#\p{Line_Break=Open_Punctuation}]")  # Where a language is silent.
_MARKS = Kind.MARK, Kind.STOP


class Side(Enum):
    """What a token leans on."""

    NEITHER = auto()
    LEFT = auto()
    RIGHT = auto()
    BOTH = auto()


class Spacing:
    def __init__(self, language: Language) -> None:
        self._tokeniser, self._casing = tokeniser(language), Casing(language)
        self.opens_sentence = self._tokeniser.opens_sentence
        pairs = ['""', *language.quotes.split()]
        self._opening, self._closing = ({pair[side] for pair in pairs} for side in (0, 1))
        self._standalone = set(language.clitics.split()) - set(language.endings.split())
        self._spaced, self._elides = set(language.spaced_marks.split()), bool(language.elisions)

    def write(
        self, token: str, before: str, gap: Gap, may_open: bool, apart: bool = False
    ) -> tuple[str, Gap, bool]:
        """`token` as it is written here, the gap after it, and whether a sentence may open there.

        A token that stands `apart` is spaced as a swipe is.
        """
        kind, side = kind_of(token), self._side(token, before)
        owed = gap is Gap.OWED or (apart and gap is Gap.FOR_SWIPE)
        space = " " * (owed and side in (Side.NEITHER, Side.RIGHT))
        if kind is Kind.ABBREVIATION and may_open and self.opens_sentence(before + space):
            token = self._casing.capitalise(token)
        if token[0] in self._spaced and kind in _MARKS:
            space = " " * (gap is Gap.OWED and self._stands_apart(token, before))
            gap = Gap.OWED if gap is Gap.OWED and side is Side.LEFT else Gap.FOR_SWIPE
        elif side in (Side.RIGHT, Side.BOTH) or self.ends_in_elision(before + space + token):
            gap = Gap.NEVER
        elif side is Side.NEITHER or gap is Gap.NEVER:
            gap = Gap.FOR_SWIPE
        return space + token, gap, may_open or self._tokeniser.term(token) == SENTENCE_END

    def gap_after(self, before: str) -> Gap:
        """The gap after text that was typed."""
        last = before[-1:] or " "
        leans = not last.isalnum() and self._side(last, before[:-1]) in (Side.RIGHT, Side.BOTH)
        if leans and last in self._spaced:
            return Gap.FOR_SWIPE
        return Gap.NEVER if leans or self.ends_in_elision(before) else Gap.FOR_SWIPE

    def ends_in_elision(self, text: str) -> bool:
        if not self._elides or text[-1:] not in _APOSTROPHES:
            return False
        return self._tokeniser.is_elided(self._tokeniser.read(text.rpartition(" ")[2])[-1])

    def gives_way(self, before: str, coming: str, pressed: bool) -> bool:
        """Whether a space between these texts goes. One that was pressed only goes for a mark."""
        if not coming or coming[0].isalnum():
            return False
        lead = " " if pressed else UNREAD_WORD
        token = self._tokeniser.read(lead + coming, 1)[0]
        if pressed:
            is_mark = kind_of(token) in _MARKS and not self._stands_apart(token, before)
            return is_mark and self._side(token, before + lead) is Side.LEFT
        return self._side(token, before) in (Side.LEFT, Side.BOTH)

    def _stands_apart(self, mark: str, before: str) -> bool:
        """Whether the language sets a space before this mark. The ! of ?! has none."""
        stops = (kind_of(character or " ") is Kind.STOP for character in (before[-1:], mark[0]))
        return mark[0] in self._spaced and not all(stops)

    def _side(self, token: str, before: str) -> Side:
        kind, first = kind_of(token), token[0]
        if kind is Kind.SPACE:
            return Side.BOTH
        if kind is Kind.CLITIC:
            return Side.NEITHER if "'" + token[1:].lower() in self._standalone else Side.LEFT
        if kind is Kind.ADDRESS and first == "@" and "." in token:  # An address's second half.
            return Side.LEFT
        if kind not in _MARKS or (first in ":;" and len(token) > 1):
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
        if mark in self._opening or _OPENING.match(mark):
            return Side.RIGHT
        sides = {"Pi": Side.RIGHT, "Pe": Side.LEFT, "Pf": Side.LEFT}
        return sides.get(unicodedata.category(mark), Side.NEITHER)
