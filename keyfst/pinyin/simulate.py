"""Making touch logs from Chinese text."""

import re
from collections.abc import Iterator

from keyfst.pinyin.rules import HAN
from keyfst.spatial.simulate import Mode, Simulator
from keyfst.strokes import Stroke

_NOT_CHINESE = re.compile(f"([^{HAN}]+)")
_OTHER = "\0"  # Holds the place of such a run: no key has it.


def simulated(typist: Simulator, text: str, mode: Mode, words: bool = False) -> list[Stroke]:
    """Chinese is tapped without spaces, or swiped by syllables or words. What is among it is exact.

    Text without any Chinese is typed as it is spelled.
    """
    runs = _NOT_CHINESE.split(text)
    if not any(runs[::2]):
        return typist.strokes(text, mode)
    from keyfst.pinyin.readings import word_syllables
    from keyfst.pinyin.words import cut

    def spelled(word: str) -> Iterator[str]:
        for character, syllable in zip(word, word_syllables(word), strict=True):
            yield syllable or character

    def pinyin(run: str) -> str:
        return " ".join(("" if words else " ").join(spelled(word)) for word in cut(run, True))

    strokes, others = pinyin_strokes(typist, _OTHER.join(map(pinyin, runs[::2])), mode), runs[1::2]
    return [others.pop(0) if stroke == _OTHER else stroke for stroke in strokes]


def pinyin_strokes(typist: Simulator, pinyin: str, mode: Mode) -> list[Stroke]:
    """What spaces divide in `pinyin` is one swipe each."""
    return typist.strokes(pinyin.replace(" ", "") if mode == "tap" else pinyin, mode)
