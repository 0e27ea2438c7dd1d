"""Where the keys are."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Annotated

import msgspec

from keyfst import files
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.spatial.rows import BACKSPACE, CAPS_LOCK, SHIFT, SPACE, arrange, key_label
from keyfst.strokes import Points

Centre = Annotated[float, msgspec.Meta(ge=-1, le=2)]
Size = Annotated[float, msgspec.Meta(ge=0.001, le=2)]
# The spatial models measure in key widths, and take a row to be this many of them high.
ROW_HEIGHT = 1.5
ROW_ASPECT = 6.8  # How many times as wide as one of its rows is high a phone's keyboard is.


class Key(msgspec.Struct, frozen=True):
    label: Annotated[str, msgspec.Meta(min_length=1, max_length=32)]
    x: Centre
    y: Centre
    w: Size
    h: Size

    @property
    def letters(self) -> str:
        """Those that it stands for: none on a mark or a control, and several on a nine-key pad."""
        if self.label in (SHIFT, BACKSPACE, CAPS_LOCK) or not _is_letter(self.label[0]):
            return ""
        return "".join(filter(_is_letter, self.label))


class Layout(msgspec.Struct, frozen=True, dict=True):
    """Centres and sizes are in a log's units: 0..1 spans the keyboard."""

    keys: Annotated[tuple[Key, ...], msgspec.Meta(min_length=1, max_length=256)]
    name: str = ""
    aspect: Annotated[float, msgspec.Meta(gt=0)] = 1.7

    @classmethod
    def load(cls, name: "files.StrPath | Layout") -> "Layout":
        """A bundled layout, or one from a file: of JSON, of rows, or of a language."""
        if isinstance(name, Layout):
            return name
        path = files.find(name, "layouts", "")
        if path.suffix == ".toml":
            return cls.of_language(Language.load(path))
        if path.suffix != ".json" and not (text := files.read_text(path)).lstrip().startswith("{"):
            return cls.from_rows(text.splitlines(), path)
        cure = 'a layout is {"keys": [{"label", "x", "y", "w", "h"}, ...]}, in units of 0..1'
        layout = files.read_json(path, cls, cure)
        keys = [msgspec.structs.replace(key, label=key_label(key.label)) for key in layout.keys]
        return cls(tuple(keys), layout.name or path.stem, layout.aspect)

    @classmethod
    def of_language(cls, language: Language) -> "Layout":
        layout = language.layout
        try:
            if not isinstance(layout, str):
                return msgspec.structs.replace(cls.from_rows(layout), name=language.name)
            if layout.endswith(".toml"):
                raise InputError("it names a language file; name a layout, or give its rows")
            return cls.load(layout)
        except InputError as error:
            raise InputError(f"the layout of the language {language.name!r}: {error}") from error

    @classmethod
    def from_rows(cls, rows: Sequence[str], path: Path | None = None) -> "Layout":
        """From the top row down. `path` is the file that they are the lines of."""
        boxes, width, height = arrange(rows, path)
        keys = cls.from_pixels("", boxes, width, height).keys
        return cls(keys, path.stem if path else "", round(ROW_ASPECT / height, 3))

    @classmethod
    def from_pixels(
        cls, name: str, boxes: Mapping[str, Sequence[float]], width: float, height: float
    ) -> "Layout":
        """`boxes` has each label's centre and size."""
        if not (width > 0 and height > 0):
            raise InputError(f"the keyboard {name!r} has no size; check its file")
        sizes = (width, height) * 2
        keys = (
            Key(
                key_label(label),
                *(round(value / size, 5) for value, size in zip(box, sizes, strict=True)),
            )
            for label, box in boxes.items()
        )
        return cls(tuple(keys), name, round(width / height, 3))

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"

    @cached_property
    def to_key_widths(self) -> tuple[float, float]:
        """What multiplies x and y to give the spatial models' units."""
        return 1 / median(k.w for k in self.keys), ROW_HEIGHT / median(k.h for k in self.keys)

    def nearest_key(self, points: Points) -> Key:
        """To the middle between where a finger came down and where it lifted, as in decoding."""
        x, y = (points[0][0] + points[-1][0]) / 2, (points[0][1] + points[-1][1]) / 2
        for key in self.keys:  # Most touches are on a key, which is far quicker to tell.
            if abs(y - key.y) <= key.h / 2 and abs(x - key.x) <= key.w / 2:
                return key
        across, down = self.to_key_widths

        def beyond(key: Key) -> float:
            sideways, upwards = abs(x - key.x) - key.w / 2, abs(y - key.y) - key.h / 2
            return (max(sideways, 0) * across) ** 2 + (max(upwards, 0) * down) ** 2

        return min(self.keys, key=beyond)

    def above_space_bar(self) -> set[str]:
        """The keys that a finger may hit in its place."""
        return {
            key.label
            for bar in self.keys
            for key in self.keys
            if bar.label == SPACE and abs(key.x - bar.x) < bar.w / 2 + key.w / 4
            if 0 < bar.y - key.y < 1.5 * key.h
        }

    def key_numbers(self) -> dict[str, int]:
        """By label, and by letter. A letter's own key comes before one that it shares."""
        numbered = list(enumerate(self.keys))
        shared = {letter: number for number, key in numbered for letter in key.letters}
        return shared | {key.label: number for number, key in numbered}

    def unshared(self) -> "Layout":
        """Each key of several letters, cut into one for each. Itself, if it has no such key."""
        numbers, keys = self.key_numbers(), []
        for number, key in enumerate(self.keys):
            own = [letter for letter in dict.fromkeys(key.letters) if numbers[letter] == number]
            width, left = key.w / max(len(own), 1), key.x - key.w / 2
            parts = [
                Key(c, left + (at + 0.5) * width, key.y, width, key.h) for at, c in enumerate(own)
            ]
            keys += parts if len(own) > 1 else [key]
        return self if len(keys) == len(self.keys) else Layout(tuple(keys), "", self.aspect)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def key_for(letter: str, keys: dict[str, int], language: Language | None = None) -> int | None:
    """A lower-case letter's own key, or else that of the letter without its accent."""
    base = unicodedata.normalize("NFD", letter)[0]
    if language:
        base = language.base_keys.get(letter, base)
    return keys.get(letter, keys.get(base))
