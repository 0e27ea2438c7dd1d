"""Strokes as key presses, and what shift and backspace leave of them."""

from collections.abc import Iterable

import msgspec

from keyfst._native import Shift
from keyfst.strokes import Points
from keyfst.text.casing import Casing
from keyfst.text.place import REACH, UNREAD_WORD

BACKSPACE, SHIFT, CAPS_LOCK = CONTROLS = "\b", "\x0e", "\x0f"  # ASCII's shift out and shift in.


class Press(msgspec.Struct, frozen=True, gc=False):
    text: str  # The one character that it types without any correction; UNREAD_WORD for a swipe.
    points: Points | None = None  # None if it is exact.
    shift: Shift = Shift.NONE
    doubtful: bool = False  # It is near the edge of a key that is no letter.
    ambiguous: bool = False  # Its key has several letters, of which `text` is only the first.

    @property
    def swiped(self) -> bool:
        return self.text == UNREAD_WORD and self.points is not None


def exact(text: str) -> list[Press]:
    return list(map(Press, text))


def typed_text(presses: Iterable[Press]) -> str:
    return "".join([press.text for press in presses])


class Presses:
    """Keyboards and pinyin, logs and live typing all take their input through this."""

    def __init__(self, casing: Casing, items: Iterable[Press] = ()) -> None:
        self._casing, self.items = casing, list(items)
        self.shifted = self.caps_lock = False
        self.unchanged = 0  # How many items are as they were when a reader last set this.

    def add(self, press: Press) -> None:
        if press.text == BACKSPACE:
            self._take_back()
        elif press.text == SHIFT:
            self.shifted = not self.shifted
        elif press.text == CAPS_LOCK:
            self.caps_lock = not self.caps_lock
        else:
            self.items.append(self.cased(press) if self.shifted or self.caps_lock else press)

    def cased(self, press: Press) -> Press:
        """`press` under shift and caps lock. It uses the shift up."""
        shifted, self.shifted = self.shifted, False
        if press.swiped and (shifted or self.caps_lock):
            return Press(press.text, press.points, Shift.ALL if self.caps_lock else Shift.FIRST)
        capital = (self._casing.upper if self.caps_lock else self._casing.shifted)(press.text)
        if shifted == self.caps_lock or len(capital) > 1 or not press.text.isalpha():
            return press
        return Press(capital, press.points, Shift.FIRST, ambiguous=press.ambiguous)

    def cased_word(self, word: str) -> str:
        """`word` as shift and caps lock would have it typed next."""
        if self.caps_lock:
            return self._casing.upper(word)
        return self._casing.capitalise(word) if self.shifted else word

    def replace(self, items: Iterable[Press]) -> None:
        self.items, self.unchanged, self.shifted = list(items), 0, False

    def _take_back(self) -> None:
        size = 1
        if self.items and self.items[-1].points is None and not self.items[-1].text.isascii():
            from keyfst.text.tokens import last_grapheme

            size = len(last_grapheme(typed_text(self.items[-REACH:])))
        del self.items[-size:]
        self.unchanged = min(self.unchanged, len(self.items))
