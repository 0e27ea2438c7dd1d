"""Binding a layout and spatial parameters to a model's symbols."""

import math
import unicodedata
from functools import lru_cache

import numpy as np

from keyfst import _native
from keyfst._native import NONE, Role
from keyfst.arrays import Array
from keyfst.language import composed, upper
from keyfst.lexicon.units import HYPHEN, NUMBER_TEXT, Unit
from keyfst.logs import Stroke
from keyfst.model import Model
from keyfst.spatial.layout import BACKSPACE, SHIFT, SPACE, Layout, key_for
from keyfst.spatial.parameters import COARSE_FEATURES, Parameters, Taps
from keyfst.spatial.trajectory import trajectory

CAPS_LOCK = "capslock"
ROLES = {
    SHIFT: Role.SHIFT,
    CAPS_LOCK: Role.CAPS_LOCK,
    BACKSPACE: Role.BACKSPACE,
    "\b": Role.BACKSPACE,
    "\x0e": Role.SHIFT,  # ASCII's "shift out" and "shift in".
    "\x0f": Role.CAPS_LOCK,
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
        self.character = lru_cache(1024)(self._character)
        scale = layout.to_key_widths
        symbol_keys = [key_for(symbol, self._keys, model.language) for symbol in model.info.symbols]
        first, hidden, output = parameters.swipes.layers()
        swipes = _native.SwipeModel(
            [(key.x * scale[0], key.y * scale[1]) for key in layout.keys],
            [NONE if key is None else key for key in symbol_keys],
            [
                0 if symbol in self._keys else parameters.words.borrowed_key
                for symbol in model.info.symbols
            ],
            [parameters.swipes.weights[name] for name in COARSE_FEATURES],
            first.tolist(),
            hidden.tolist(),
            output.tolist(),
            parameters.swipes.scale,
            word_break,
        )
        self.native = _native.Keyboard(
            model.native,
            scale,
            [self.character(key.label) for key in layout.keys],
            tap_model(layout, parameters.taps),
            swipes,
            parameters.words.unknown_word,
            parameters.words.spelling_weight,
        )

    def spell(self, text: str) -> list[_native.Character]:
        """Exactly entered text, as key presses. A capital is shift and its letter."""
        return list(map(self.character, _presses(text)))

    def strokes(self, text: str) -> list[Stroke]:
        """Typed text, as taps on key centres. What has no key is entered exactly."""
        keys = self.layout.keys
        return [
            press
            if (number := self._keys.get(press)) is None
            else [(keys[number].x, keys[number].y, 0)]
            for press in _presses(text)
        ]

    def ideal_path(self, word: str) -> Array:
        """The minimum-jerk trajectory through the word's keys, in the log's units."""
        scale = self.layout.to_key_widths
        numbers = (key_for(letter, self._keys, self.model.language) for letter in word.lower())
        keys = [self.layout.keys[number] for number in numbers if number is not None]
        return trajectory([(key.x * scale[0], key.y * scale[1]) for key in keys], step=0.1) / scale

    def _character(self, label: str) -> _native.Character:
        plain = "'" if label == "’" else label
        role = ROLES[plain] if plain in ROLES else _role(plain)
        token = self.model.token(Unit(NUMBER_TEXT if role is Role.DIGIT else HYPHEN))
        return _native.Character(
            SPACE if role is Role.SPACE else label,
            SPACE if role is Role.SPACE else upper(label),
            role,
            self.model.symbol_numbers.get(plain, NONE),
            token if token is not None and role in (Role.DIGIT, Role.HYPHEN) else NONE,
        )


def _presses(text: str) -> str:
    text = composed(text)
    if text.islower():
        return text
    return "".join(
        f"\x0e{c.lower()}" if c != c.lower() and upper(c.lower()) == c else c for c in text
    )


def _role(label: str) -> Role:
    if label.isspace():
        return Role.SPACE
    if label.isdigit():
        return Role.DIGIT
    return Role.LETTER if unicodedata.category(label[0])[0] in "LM" else Role.MARK


def tap_model(layout: Layout, taps: Taps) -> _native.TapModel:
    boxes = np.array([(key.x, key.y, key.w, key.h) for key in layout.keys]) * (
        layout.to_key_widths * 2
    )
    scatters = [
        taps.scatter(layout.name, key.label, w)
        for key, w in zip(layout.keys, boxes[:, 2], strict=True)
    ]
    x, y, sx, sy, r = np.array(
        [(s.x, s.y, s.spread_x, s.spread_y, s.correlation) for s in scatters]
    ).T
    model = _native.TapModel()
    model.x, model.y, model.half_width, model.half_height = (boxes / (1, 1, 2, 2)).T.tolist()
    model.mean_x, model.mean_y = (boxes[:, 0] + x).tolist(), (boxes[:, 1] + y).tolist()
    precision = np.array([1 / sx**2, -r / (sx * sy), 1 / sy**2]) / (1 - r**2)
    model.precision_xx, model.precision_xy, model.precision_yy = precision.tolist()
    model.log_normaliser = np.log(2 * np.pi * sx * sy * np.sqrt(1 - r**2)).tolist()
    model.degrees_of_freedom, model.scale = taps.degrees_of_freedom, taps.scale
    for name in ("omitted", "omitted_double", "omitted_space", "extra", "swapped"):
        slip = getattr(taps, name)
        setattr(model, name, _native.Slip(slip.cost, slip.log_gap))
    model.gap_spread, model.keyboard_area = taps.gap_spread, math.prod(layout.to_key_widths)
    model.bounce_share, model.bounce_spread = taps.bounce_share, taps.bounce_spread
    model.bias_variance, model.bias_drift = taps.bias_spread**2, taps.bias_drift**2
    model.tap_variance = taps.shared.spread_x * taps.shared.spread_y
    return model
