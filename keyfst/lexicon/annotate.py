"""Choosing the units that stand for each word of a corpus."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from keyfst.language import Link
from keyfst.lexicon.decompound import Decompounder
from keyfst.lexicon.units import HYPHEN, NUMBER_TEXT, UNKNOWN_TEXT, Unit, compound, is_word


@dataclass
class Annotator:
    decompounder: Decompounder | None = None  # None keeps every word whole.
    links: tuple[Link, ...] = ()
    curated: Mapping[str, object] = field(default_factory=dict)  # In lower case; may be empty.
    marks: Container[str] = ()  # That are tokens of their own.

    def units(self, word: str, keep_whole: bool = False) -> list[Unit]:
        """The paper's rule: a word is unknown only if it and all its constituents are."""
        if word == HYPHEN or word in self.marks:
            return [Unit(word)]
        if not is_word(word):
            return [Unit(NUMBER_TEXT if word[0].isdigit() else UNKNOWN_TEXT)]
        accepted = not self.curated or word.lower() in self.curated
        if self.decompounder is None or HYPHEN in word or (keep_whole and accepted):
            return [Unit(word if accepted else UNKNOWN_TEXT)]
        units = compound(self.decompounder.split(word))
        if accepted:
            return units
        known = [
            unit.text.lower() in (self._linked if unit.right else self.curated) for unit in units
        ]
        if not any(known):
            return [Unit(UNKNOWN_TEXT)]
        # A part outside the list may be a typo. It keeps its place, but is never suggested.
        return [unit if ok else unit.unknown for unit, ok in zip(units, known, strict=True)]

    @cached_property
    def _linked(self) -> set[str | None]:
        return {link.apply(word) for word in self.curated for link in (Link(), *self.links)}
