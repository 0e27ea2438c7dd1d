"""Binding a layout and spatial parameters to a model's symbols."""

import math
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from keyfst import _native
from keyfst._native import NONE, Role
from keyfst.lexicon.units import HYPHEN, NUMBER_TEXT
from keyfst.logs import Stroke
from keyfst.model import Model
from keyfst.spatial.layout import BACKSPACE, SHIFT, SPACE, Layout, key_for
from keyfst.spatial.parameters import Parameters, Taps
from keyfst.spatial.swipes import swipe_model
from keyfst.text import composed
from keyfst.text.casing import Casing

if TYPE_CHECKING:
    from keyfst.arrays import Array

Spell = Callable[[str], list[_native.Character]]
CAPS_LOCK = "capslock"
SHIFT_TEXT, CAPS_LOCK_TEXT = "\x0e", "\x0f"  # ASCII's "shift out" and "shift in".
ROLES = {
    SHIFT: Role.SHIFT,
    CAPS_LOCK: Role.CAPS_LOCK,
    BACKSPACE: Role.BACKSPACE,
    "\b": Role.BACKSPACE,
    SHIFT_TEXT: Role.SHIFT,
    CAPS_LOCK_TEXT: Role.CAPS_LOCK,
    HYPHEN: Role.HYPHEN,
    "'": Role.LETTER,
    ".": Role.DOT,
    **dict.fromkeys("!?", Role.STOP),
    **dict.fromkeys("@/:_#=\\", Role.BINDER),
}


class Keyboard:
    def __init__(
        self, model: Model, layout: Layout, parameters: Parameters, word_break: float = math.inf
    ) -> None:
        self.model, self.layout = model, layout
        self._keys = layout.key_numbers()
        self._centres = {key.label: (key.x, key.y, 0.0) for key in layout.keys}
        self.character = lru_cache(1024)(self._character)
        self.swipes = swipe_model(
            layout, model.info.symbols, model.language, parameters, word_break
        )
        self.native = _native.Keyboard(
            model.native,
            layout.to_key_widths,
            [self.character(key.label) for key in layout.keys],
            tap_model(layout, parameters.taps),
            self.swipes,
            parameters.words.unknown_word,
            parameters.words.spelling_weight,
        )

    def spell(self, text: str) -> list[_native.Character]:
        """Exactly entered text, as key presses. A capital is shift and its letter."""
        return list(map(self.character, _presses(text)))

    def strokes(self, text: str) -> list[Stroke]:
        """Typed text, as taps on key centres. What has no key is entered exactly."""
        centres = self._centres
        return [[centres[press]] if press in centres else press for press in _presses(text)]

    def ideal_path(self, word: str) -> "Array":
        """The minimum-jerk trajectory through the word's keys, in the log's units."""
        from keyfst.spatial.trajectory import trajectory

        scale = self.layout.to_key_widths
        numbers = (key_for(letter, self._keys, self.model.language) for letter in word.lower())
        keys = [self.layout.keys[number] for number in numbers if number is not None]
        return trajectory([(key.x * scale[0], key.y * scale[1]) for key in keys], step=0.1) / scale

    def _character(self, label: str) -> _native.Character:
        plain = "'" if label == "’" else label
        role = ROLES[plain] if plain in ROLES else _role(plain)
        token = self.model.token(NUMBER_TEXT if role is Role.DIGIT else HYPHEN)
        return _native.Character(
            SPACE if role is Role.SPACE else label,
            SPACE if role is Role.SPACE else Casing(self.model.language).upper(label),
            role,
            self.model.symbol_numbers.get(plain, NONE),
            token if token is not None and role in (Role.DIGIT, Role.HYPHEN) else NONE,
        )


def _presses(text: str) -> str:
    text = composed(text)
    if text.islower():
        return text
    return "".join(
        SHIFT_TEXT + c.lower() if c != c.lower() and c.lower().upper() == c else c for c in text
    )


def _role(label: str) -> Role:
    if label.isspace():
        return Role.SPACE
    if label.isdigit():
        return Role.DIGIT
    return Role.LETTER if unicodedata.category(label[0])[0] in "LM" else Role.MARK


def tap_model(layout: Layout, taps: Taps) -> _native.TapModel:
    keys, (across, down) = layout.keys, layout.to_key_widths
    scatters = [taps.scatter(layout.name, key.label, key.w * across) for key in keys]
    model = _native.TapModel()
    model.x, model.y = [key.x * across for key in keys], [key.y * down for key in keys]
    model.half_width = [key.w * across / 2 for key in keys]
    model.half_height = [key.h * down / 2 for key in keys]
    model.mean_x = [x + scatter.x for x, scatter in zip(model.x, scatters, strict=True)]
    model.mean_y = [y + scatter.y for y, scatter in zip(model.y, scatters, strict=True)]
    model.precision_xx = [s.spread_y**2 / s.determinant for s in scatters]
    model.precision_xy = [-s.covariance / s.determinant for s in scatters]
    model.precision_yy = [s.spread_x**2 / s.determinant for s in scatters]
    model.log_normaliser = [math.log(math.tau * math.sqrt(s.determinant)) for s in scatters]
    model.degrees_of_freedom, model.scale = taps.degrees_of_freedom, taps.scale
    for name in ("omitted", "omitted_double", "omitted_space", "extra", "swapped"):
        slip = getattr(taps, name)
        setattr(model, name, _native.Slip(slip.cost, slip.log_gap))
    model.gap_spread, model.keyboard_area = taps.gap_spread, math.prod(layout.to_key_widths)
    model.bounce_share, model.bounce_spread = taps.bounce_share, taps.bounce_spread
    model.bias_variance, model.bias_drift = taps.bias_spread**2, taps.bias_drift**2
    model.tap_variance = taps.shared.spread_x * taps.shared.spread_y
    return model
