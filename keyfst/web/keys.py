"""The keys that the page draws: a layout's own, and around them those that a phone has."""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from statistics import median
from typing import Any

import msgspec

from keyfst import files
from keyfst.editor.touches import SYLLABLE_END
from keyfst.language import Language
from keyfst.pinyin.rules import rules
from keyfst.spatial.layout import Key, Layout, key_for
from keyfst.spatial.rows import BACKSPACE, SHIFT, SPACE

ENTER, LETTERS, SYMBOLS, OTHER_SYMBOLS = "enter", "letters", "symbols", "other symbols"
NARROWEST, WIDEST = 0.08, 0.15  # An added key, as a share of the keyboard's width.
_WIDTHS = {SPACE: 4.0, ",": 0.7, ".": 0.7}  # Against other added keys.


class _Extras(msgspec.Struct):
    symbols: list[list[str]]
    held: dict[str, str]


@cache
def _extras() -> _Extras:
    return msgspec.toml.decode(files.read_text(files.DATA / "web" / "keys.toml"), type=_Extras)


def drawing(layout: Layout, language: Language) -> dict[str, Any]:
    """Pages of keys in the layout's units, and the box that holds them."""
    keys = _completed(layout, SHIFT if language.spaced else SYLLABLE_END)
    top, bottom = min(0, *(k.y - k.h / 2 for k in keys)), max(k.y + k.h / 2 for k in keys)
    marks = {} if language.spaced else rules().punctuation

    def faces(keys: Sequence[Key], touched: Container[str] = ()) -> Iterator[dict[str, Any]]:
        """The decoder gets the touches on some keys. The others enter their label exactly."""
        for key in keys:
            exact = key.label not in touched
            label = marks.get(key.label, key.label) if exact else key.label
            held = _held(label, layout, language)
            yield msgspec.structs.asdict(key) | {"label": label, "exact": exact, "held": held}

    touched = {k.label for k in layout.keys if language.spaced or k.letters or k.label == SPACE}
    pages = {LETTERS: list(faces(keys, touched))}
    names = SYMBOLS, OTHER_SYMBOLS
    for name, other, rows in zip(names, reversed(names), _extras().symbols, strict=True):
        pages[name] = list(faces(_symbol_page(rows, other, top, bottom)))
    return {"pages": pages, "top": top, "height": bottom - top, "aspect": layout.aspect}


def _held(label: str, layout: Layout, language: Language) -> list[str]:
    if label.isalpha() and not language.spaced:
        return []
    keys = layout.key_numbers()
    own = (
        letter
        for letter in (*language.spellings, *language.base_keys)
        if label in keys and key_for(letter, keys, language) == keys[label]
    )
    return [c for c in dict.fromkeys([*own, *_extras().held.get(label, "")]) if c not in keys]


def _completed(layout: Layout, shift: str) -> list[Key]:
    """Each added key goes to its usual place if that is free, or else to a row at the bottom."""
    own, keys, homeless = layout.key_numbers(), list(layout.keys), []
    bar = layout.keys[own[SPACE]] if SPACE in own else None
    lowest = max((key for key in keys if key.letters), key=lambda key: key.y, default=None)
    shares_row = bar is not None and bar.w > 1 - NARROWEST and len(keys) > 1
    if bar and shares_row:  # It fills its row, and can spare the room.
        keys.remove(bar)
    places = (
        (lowest, False, [shift]),
        (None if shares_row else bar, False, [SYMBOLS, ","]),
        (None, False, [SPACE]),
        (None if shares_row else bar, True, [".", ENTER]),
        (lowest, True, [BACKSPACE]),
    )
    for neighbour, on_right, wanted in places:
        labels = [label for label in wanted if all(key.label != label for key in keys)]
        room = _room(keys, neighbour, on_right) if neighbour else 0
        if neighbour and room >= NARROWEST * len(labels):
            width = min(room, WIDEST * len(labels))
            keys += _row(labels, 1 - width if on_right else 0, width, neighbour.y, neighbour.h)
        else:
            homeless += labels
    bottom, height = max(k.y + k.h / 2 for k in keys), median(k.h for k in keys)
    y, height = (bar.y, bar.h) if bar and shares_row else (bottom + height / 2, height)
    return [*keys, *_row(homeless, 0, 1, y, height)]


def _room(keys: Sequence[Key], neighbour: Key, on_right: bool) -> float:
    """What is free at one end of the neighbour's row."""
    row = [key for key in keys if abs(key.y - neighbour.y) < 0.45 * (key.h + neighbour.h)]
    return min((1 - key.x if on_right else key.x) - key.w / 2 for key in row)


def _row(
    labels: Sequence[str], left: float, width: float, y: float, height: float
) -> Iterator[Key]:
    shares = [_WIDTHS.get(label, 1) for label in labels]
    for label, share in zip(labels, shares, strict=True):
        own = width * share / sum(shares)
        yield Key(label, left + own / 2, y, own, height)
        left += own


def _symbol_page(rows: Sequence[str], other: str, top: float, bottom: float) -> list[Key]:
    height = (bottom - top) / (len(rows) + 1)
    *upper, last, bar = (top + (row + 0.5) * height for row in range(len(rows) + 1))
    return [
        *(key for row, y in zip(rows, upper, strict=False) for key in _row(row, 0, 1, y, height)),
        *_row([other], 0, WIDEST, last, height),
        *_row(rows[-1], WIDEST, 1 - 2 * WIDEST, last, height),
        *_row([BACKSPACE], 1 - WIDEST, WIDEST, last, height),
        *_row([LETTERS, ",", SPACE, ".", ENTER], 0, 1, bar, height),
    ]
