"""The strokes that a text came from, as a touch log holds them."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from keyfst._native import Shift
from keyfst.editor.document import Token
from keyfst.editor.presses import CAPS_LOCK, SHIFT, Press, exact, typed_text
from keyfst.strokes import Points, Stroke

SYLLABLE_END = "'"
PAUSE = 300  # Milliseconds before a stroke that has to be moved in time. Arbitrary.


def strokes_of(tokens: Sequence[Token], spaced: bool) -> list[Stroke]:
    """What was deleted is left out, and what no touch stands for is exact text.

    Nothing that the decoder mended or got wrong is put right, even if the typist chose a rival.
    """
    shown = [token for token in _unjoined(tokens) if token.text]
    typed = [_presses(token, spaced) for token in shown]
    presses: list[Press] = []
    for at, token in enumerate(shown):
        if spaced and token.text == " " and 0 < at < len(shown) - 1:
            presses += _space(shown[at - 1 : at + 2], typed[at - 1 : at + 2])
            continue
        meeting = [*presses[-1:], *typed[at][:1]]
        if not spaced and sum(bool(p.points and p.text.strip()) for p in meeting) == 2:
            presses += exact(SYLLABLE_END)
        presses += typed[at]
    while presses and presses[-1].text == " ":
        presses.pop()
    return list(_in_time_order(_strokes(presses)))


def _space(tokens: Sequence[Token], typed: Sequence[list[Press]]) -> list[Press]:
    """The second of three tokens. A swipe implies it, and a decoder has to find a missed one."""
    (before, space, after), (left, own, right) = tokens, typed
    swipes = sum(press.swiped for press in (*left[-1:], *right[:1]))
    if own:
        return [] if swipes == 2 else own
    missed = not space.supplied and before.typed is not None and after.typed is not None
    return [] if swipes or missed else exact(" ")


def _unjoined(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from _unjoined(token.replaced) if token.rivals else [token]


def _presses(token: Token, spaced: bool) -> list[Press]:
    if token.typed is None or (token.completed and not spaced):
        return exact(token.text)
    if not token.completed:
        return list(token.typed)
    begun, word = typed_text(token.typed).lower(), token.text.lower()
    lengths = sorted(range(len(word) + 1), key=lambda length: abs(length - len(begun)))
    covered = min(lengths, key=lambda length: Levenshtein.distance(begun, word[:length]))
    return [*token.typed, *exact(token.text[covered:])]


def _strokes(presses: Sequence[Press]) -> Iterator[Stroke]:
    for press in presses:
        if press.points is None:
            yield press.text
        elif press.shift is Shift.ALL:
            yield from (CAPS_LOCK, press.points, CAPS_LOCK)
        else:
            yield from [SHIFT] * (press.shift is Shift.FIRST)
            yield press.points


def _in_time_order(strokes: Iterator[Stroke]) -> Iterator[Stroke]:
    """A log is read by time, so what follows a later insertion has to be put off."""
    last: Points | None = None
    delay = 0.0
    for stroke in strokes:
        if isinstance(stroke, str):
            yield stroke
            continue
        if last and stroke[0][2] + delay < last[0][2]:
            delay = last[-1][2] + PAUSE - stroke[0][2]
        last = [(x, y, time + delay) for x, y, time in stroke]
        yield last
