"""Binding a layout and spatial parameters to a model's symbols."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from keyfst import _native
from keyfst._native import MAX_STROKES, NONE, Role, Shift
from keyfst.editor import presses as controls
from keyfst.editor.presses import Press, Presses, exact, typed_text
from keyfst.errors import InputError
from keyfst.model import Model
from keyfst.spatial.layout import Key, Layout, key_for
from keyfst.spatial.parameters import Parameters, Taps
from keyfst.spatial.rows import BACKSPACE, CAPS_LOCK, SHIFT, SPACE
from keyfst.spatial.swipes import swipe_model
from keyfst.strokes import Stroke
from keyfst.text import with_composed_letters
from keyfst.text.place import UNREAD_WORD

if TYPE_CHECKING:
    from keyfst.arrays import Array

CAPITAL_COST = 0.25  # For one that was not typed, in a language where few words have one.
CONTROL_KEYS = {
    BACKSPACE: controls.BACKSPACE,
    SHIFT: controls.SHIFT,
    CAPS_LOCK: controls.CAPS_LOCK,
}


class Keyboard:
    def __init__(
        self, model: Model, layout: Layout, parameters: Parameters, word_break: float = math.inf
    ) -> None:
        self.model, self.layout, self.casing = model, layout, model.casing
        self._keys = layout.key_numbers()
        self.parameters, self._word_break = parameters, word_break
        self._roles = [_role(key) for key in layout.keys]
        self._shared = [len(key.letters) > 1 for key in layout.keys]
        self._centres = {
            label: (layout.keys[key].x, layout.keys[key].y, 0.0)
            for label, key in self._keys.items()
        }
        self._own_keys = {
            n: key.label
            for n, key in enumerate(layout.keys)
            if len(key.letters) == len(key.label) == 1
        }
        self._tap = lru_cache(1024)(self._centred_tap)
        self.swipes = swipe_model(
            layout, model.info.symbols, model.language, parameters, word_break
        )
        self.native = _native.Keyboard(
            model.native,
            layout.to_key_widths,
            list(map(self._key_character, layout.keys)),
            tap_model(layout, parameters.taps),
            self.swipes,
            parameters.words.unknown_word,
            parameters.words.spelling_weight,
            0 if model.language.capital_nouns else CAPITAL_COST,
        )

    @cached_property
    def for_text(self) -> "Keyboard":
        """Text already says which of a key's letters was meant, so here each has its own part."""
        layout = self.layout.unshared() if any(self._shared) else self.layout
        if layout is self.layout:
            return self
        return Keyboard(self.model, layout, self.parameters, self._word_break)

    def presses(self, strokes: Sequence[Stroke]) -> list[Press]:
        """The keys that were hit, shift and backspace included."""
        presses, own_keys = [], self._own_keys
        for (key, centred), stroke in zip(
            _native.keys_hit(self.native, strokes), strokes, strict=True
        ):
            if isinstance(stroke, str):
                presses += exact(with_composed_letters(stroke))
            elif letter := own_keys.get(key):  # Most strokes; it only saves time.
                presses.append(Press(letter, stroke))
            elif key == NONE:
                presses.append(Press(UNREAD_WORD, stroke))
            else:
                label, role = self.layout.keys[key].label, self._roles[key]
                if role is Role.LETTER:
                    presses.append(Press(label[0], stroke, ambiguous=self._shared[key]))
                elif role is Role.SPACE or (len(label) == 1 and not centred):
                    presses.append(Press(label, stroke, doubtful=not centred))
                else:
                    presses += exact(CONTROL_KEYS.get(label, label))
        return presses

    def remaining(self, strokes: Sequence[Stroke]) -> list[Press]:
        """The presses that are left after shift and backspace have done their work."""
        pressed, presses = self.presses(strokes), Presses(self.casing)
        if set(controls.CONTROLS).isdisjoint(typed_text(pressed)):
            return pressed
        for press in pressed:
            presses.add(press)
        return presses.items

    def taps(self, text: str) -> list[Press]:
        """Letters and spaces as taps on key centres. All else is exact, even a backspace."""
        if len(text) > MAX_STROKES:
            raise InputError(f"the text has over {MAX_STROKES:,} characters; split it")
        return list(map(self._tap, with_composed_letters(text)))

    def strokes(self, text: str) -> list[Stroke]:
        """Typed text, as taps on key centres. What has no key is entered exactly."""
        strokes: list[Stroke] = []
        for press in map(self._tap, with_composed_letters(text)):
            key = self.casing.lower(press.text) if press.points else press.text
            strokes += [controls.SHIFT] * (press.shift is not Shift.NONE)
            strokes.append([self._centres[key]] if key in self._centres else key)
        return strokes

    def ideal_path(self, word: str) -> "Array":
        """The minimum-jerk trajectory through the word's keys, in the log's units."""
        from keyfst.spatial.trajectory import trajectory

        scale = self.layout.to_key_widths
        numbers = (
            key_for(letter, self._keys, self.model.language) for letter in self.casing.lower(word)
        )
        keys = [self.layout.keys[number] for number in numbers if number is not None]
        return trajectory([(key.x * scale[0], key.y * scale[1]) for key in keys], step=0.1) / scale

    def character(self, text: str, role: Role = Role.LETTER) -> _native.Character:
        symbol = self.model.symbol_numbers.get(self.casing.lower(text).replace("’", "'"), NONE)
        return _native.Character(text, self.casing.shifted(text), role, symbol)

    def _key_character(self, key: Key) -> _native.Character:
        """A shared key spells nothing as typed: its first letter is only a last resort."""
        if len(key.letters) > 1:
            first = key.letters[0]
            return _native.Character(first, self.casing.upper(first), Role.LETTER, NONE)
        return self.character(key.label, _role(key))

    def _centred_tap(self, character: str) -> Press:
        key = self.casing.lower(character)
        if key not in self._keys or self._roles[self._keys[key]] is Role.OTHER:
            return Press(character)
        points, shared = [self._centres[key]], self._shared[self._keys[key]]
        if key == character:
            return Press(key, points, ambiguous=shared)
        if self.casing.upper(key) == character:
            return Press(character, points, Shift.FIRST, ambiguous=shared)
        return Press(character)


def _role(key: Key) -> Role:
    if key.label == SPACE:
        return Role.SPACE
    return Role.LETTER if key.letters else Role.OTHER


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
