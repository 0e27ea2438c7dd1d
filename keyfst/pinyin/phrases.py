"""A user's dictionary, for pinyin."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from types import MappingProxyType

from keyfst.decoder.personal import PersonalWords
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import Unit
from keyfst.pinyin.characters import Characters
from keyfst.pinyin.written import syllables_of
from keyfst.results import Candidate, check_nbest

# In nats: what a phrase gains by being learned, then each time that its count doubles, and at most.
FIRST_FAVOUR, FAVOUR, MOST_FAVOUR = 1.5, 3.0, 10.0
NEW_PHRASE_FAVOUR = 3.0  # Nobody teaches a phrase that the model lacks, except to type it again.
FAVOURED_DEPTH = 24  # A learned phrase may move up from as far down as this.
AS_WELL_TYPED = 1.0  # No favour makes up for a slip, or for reading more than was typed.
_COST = attrgetter("cost")


class PersonalPhrases(PersonalWords):
    """A phrase that was learned without its reading gets each character's usual one."""

    counts: Mapping[str, int] = MappingProxyType({})

    @cached_property
    def _characters(self) -> Characters:
        return Characters(self.model)

    def is_blocked(self, word: str) -> bool:
        return any(blocked in word for blocked in self.blocked)

    def depth(self, nbest: int) -> int:
        """How many candidates `favoured` needs, to give so many."""
        self.vocabulary()
        return max(check_nbest(nbest), FAVOURED_DEPTH if self.counts else 1)

    def favoured(
        self, candidates: list[Candidate], first_pass: Sequence[Candidate] = ()
    ) -> list[Candidate]:
        """Where all of the input spells a learned phrase, it moves up.

        A second pass knows nothing of the user's names, and may drop any phrase. Such a one keeps
        its place in the `first_pass`, which was favoured already.
        """
        if not self.counts:
            return candidates
        least = min((candidate.spatial for candidate in candidates), default=0)
        for candidate in candidates:
            count = self.counts.get(candidate.text)
            if count and candidate.spatial <= least + AS_WELL_TYPED:
                candidate.language -= min(FIRST_FAVOUR + FAVOUR * math.log2(count), MOST_FAVOUR)
                if len(candidate.text) > 1 and not self.model.token(candidate.text):
                    candidate.language -= NEW_PHRASE_FAVOUR
        found = {candidate.text: candidate for candidate in candidates}
        plain = [candidate for candidate in first_pass if candidate.text not in self.counts]
        rivals = [candidate for candidate in candidates if candidate.text not in self.counts]
        shift = min(map(_COST, rivals)) - plain[0].cost if plain and rivals else 0
        for own in (candidate for candidate in first_pass if candidate.text in self.counts):
            if own.text not in found or not self.model.token(own.text):
                own.language += shift
                found[own.text] = min(own, found.get(own.text, own), key=_COST)
        return sorted(found.values(), key=_COST)

    def _refresh(self) -> None:
        super()._refresh()
        entries = self.dictionary.words() if self.dictionary else []
        self.counts = {text: count for text, count, _ in entries}

    def _spellings(self, units: Sequence[Unit], readings: Mapping[str, str]) -> Iterator[Spelling]:
        for number, unit in enumerate(units):
            given = readings[unit.text]
            known = self.model.symbol_numbers
            syllables = given and syllables_of(given, unit.text, known, self._characters.matching)
            syllables = syllables or [self._characters.usual(char) or "" for char in unit.text]
            if all(syllable in known for syllable in syllables):
                yield Spelling(syllables, number, 0)
