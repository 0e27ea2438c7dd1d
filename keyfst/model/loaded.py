"""A model, ready for the search."""

import re
import zlib
from bisect import bisect_right
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from keyfst import _native, files
from keyfst._native import Section
from keyfst.lexicon.units import Unit
from keyfst.model.cache import prepared_bytes
from keyfst.model.header import Info, damaged
from keyfst.model.sections import UNIT, UNIT_FIELDS, section_of
from keyfst.spatial.layout import Layout
from keyfst.text.casing import Casing

if TYPE_CHECKING:
    from keyfst.arrays import Array
    from keyfst.lexicon.decompound import Decompounder


class Model:
    """A bundled model, by name, or a model file. Decoders and threads can share it."""

    def __init__(self, name: files.StrPath, derived: memoryview | None = None) -> None:
        """`derived` is the prepared form of another model, which was made from that one."""
        self.path = files.find(name, "models", ".keyfst")
        self.prepared = derived or prepared_bytes(self.path)
        try:
            self.native = _native.Model(self.prepared)
        except ValueError as error:
            raise damaged(self.path, error) from error
        self.info = msgspec.msgpack.decode(section_of(self.prepared, Section.INFO), type=Info)
        self.vocabulary = _native.Vocabulary(self.native, (), [], [])
        self.language, self.casing = self.info.language, Casing(self.info.language)
        self.token_count = self.native.token_count
        self._texts = section_of(self.prepared, Section.TEXTS)
        self._kinds = [*UNIT.iter_unpack(section_of(self.prepared, Section.UNIT_KINDS))]
        self._kind_of, self._text_starts, self._buckets, self._by_bucket = (
            _native.Column(section_of(self.prepared, section))
            for section in (
                Section.KIND_OF_UNIT,
                Section.TEXT_STARTS,
                Section.BUCKET_STARTS,
                Section.UNITS_BY_BUCKET,
            )
        )

    @classmethod
    def of(cls, model: "files.StrPath | Model") -> "Model":
        """`model` itself, if it is already loaded."""
        return model if isinstance(model, Model) else cls(model)

    def __reduce__(self) -> tuple[type["Model"], tuple[files.StrPath]]:
        return Model, (self.path.resolve(),)

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def layout(self) -> Layout:
        """The usual keyboard of its language."""
        return self.info.layout or Layout.of_language(self.language)

    @cached_property
    def symbol_numbers(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.info.symbols)}

    @cached_property
    def units(self) -> "Array":
        """Each unit's token, left class and right class."""
        import numpy as np  # Decoding starts twice as fast without it.

        units = np.array(self._kinds, UNIT_FIELDS)[self._kind_of.values()[:, 0]]
        units["token"][: self.token_count] = np.arange(self.token_count)
        return units

    @cached_property
    def unigram_costs(self) -> "Array":
        return self.native.unigram_costs()[:, 0]

    def containing(self, text: str) -> list[int]:
        """The units whose texts may hold `text`: some are false alarms, across two units."""
        found = re.finditer(re.escape(text.encode()), self._texts)
        return [bisect_right(self._text_starts, match.start()) - 1 for match in found]

    def text(self, unit: int) -> str:
        return str(self._texts[self._text_starts[unit] : self._text_starts[unit + 1]], "utf-8")

    def unit(self, number: int) -> Unit:
        _, left, right = self._kinds[self._kind_of[number]]
        return Unit(self.text(number), left, right)

    def token(self, text: str, left: int = 0, right: int = 0) -> int | None:
        """The language model's token for a unit of the lexicon, or for a placeholder."""
        wanted, starts = text.encode(errors="replace"), self._text_starts
        bucket = zlib.crc32(wanted) % (len(self._buckets) - 1)
        for at in range(self._buckets[bucket], self._buckets[bucket + 1]):
            number = self._by_bucket[at]
            if self._texts[starts[number] : starts[number + 1]].tobytes() == wanted:
                kind = self._kinds[self._kind_of[number]]
                if kind[1:] == (left, right):
                    return number if number < self.token_count else kind[0]
        return None

    @cached_property
    def decompounder(self) -> "Decompounder":
        from keyfst.model.stored import opened

        with opened(self.path) as stored:
            return stored.decompounder()

    def split(self, word: str) -> list[str]:
        """The surface parts of a compound; any other word comes back whole."""
        return self.decompounder.split(word)
