"""A user's dictionary, for pinyin."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from keyfst.decoder.personal import PersonalWords
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import Unit
from keyfst.pinyin.characters import Characters


class PersonalPhrases(PersonalWords):
    """A phrase that was learned without its reading gets each character's usual one."""

    @cached_property
    def _characters(self) -> Characters:
        return Characters(self.model)

    def is_blocked(self, word: str) -> bool:
        return any(blocked in word for blocked in self.blocked)

    def _spellings(self, units: Sequence[Unit], readings: Mapping[str, str]) -> Iterator[Spelling]:
        for number, unit in enumerate(units):
            given = readings[unit.text].replace("'", " ").replace("ü", "v").split()
            syllables = given or [
                self._characters.usual(character) or "" for character in unit.text
            ]
            if all(syllable in self.model.symbol_numbers for syllable in syllables):
                yield Spelling(syllables, number, 0)
