"""A user's dictionary, for pinyin."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from keyfst.decoder.personal import PersonalWords
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import Unit
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.written import syllables_of


class PersonalPhrases(PersonalWords):
    """A phrase that was learned without its reading gets each character's usual one."""

    @cached_property
    def _characters(self) -> Characters:
        return Characters(self.model)

    def is_blocked(self, word: str) -> bool:
        return any(blocked in word for blocked in self.blocked)

    def _spellings(self, units: Sequence[Unit], readings: Mapping[str, str]) -> Iterator[Spelling]:
        for number, unit in enumerate(units):
            given = readings[unit.text]
            known = self.model.symbol_numbers
            syllables = given and syllables_of(given, unit.text, known, self._characters.matching)
            syllables = syllables or [self._characters.usual(char) or "" for char in unit.text]
            if all(syllable in known for syllable in syllables):
                yield Spelling(syllables, number, 0)
