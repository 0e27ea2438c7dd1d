"""A user's dictionary and second language, as further lexicons for the search."""

import math
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from keyfst import _native
from keyfst.arrays import Array
from keyfst.decoder.results import SEAM, Kind, Path
from keyfst.language import Link
from keyfst.lexicon.spelling import Spelling, key_spellings
from keyfst.lexicon.units import Unit
from keyfst.model import Model
from keyfst.model.sections import UNIT

if TYPE_CHECKING:
    from keyfst.decoder.dictionary import UserDictionary

# What a word that was learned once costs in all, and what being a compound's part adds.
LEARNED_COST, LEAST_COST, PART_COST, LINK_COST = 11.0, 7.0, 2.0, 2.0
SECOND_LANGUAGE_WORDS, SECOND_LANGUAGE_COST = 60_000, 3.0
INSISTENCE = 20
# New words get a small lexicon of their own, until there are this many.
RECENT_WORDS = 300
ID_BITS = 28  # As in native/lexicon.h.

Entry = tuple[str, int, str]  # A word, its count and its reading.


@dataclass
class _Lexicon:
    texts: list[str]
    prepared: Array


class PersonalWords:
    """Keeps a search's vocabulary in step with a dictionary. Threads may share it."""

    def __init__(
        self, model: Model, dictionary: "UserDictionary | None", second: Model | None = None
    ) -> None:
        self.model, self.dictionary = model, dictionary
        self.blocked: frozenset[str] = frozenset()
        self._second = self._compile(_common_words(second), {}) if second else None
        self._settled: tuple[set[Entry], _Lexicon | None] = set(), None
        self._lexicons: list[_Lexicon] = []
        self._blocked_units: list[int] = []
        self._vocabulary, self._lock = model.vocabulary, threading.Lock()
        self._version: object = None if dictionary or second else ()
        self._model_text = lru_cache(1 << 15)(model.text)

    def vocabulary(self) -> _native.Vocabulary:
        version = self.dictionary.version if self.dictionary else ()
        if version != self._version:
            with self._lock:
                self._refresh()
                self._version = version
        return self._vocabulary

    def with_dictionary(self, dictionary: "UserDictionary") -> "PersonalWords":
        """The same languages, with another user's words."""
        words = type(self)(self.model, dictionary)
        words._second = self._second
        return words

    def teach(self, word: str) -> None:
        """Learn a word that the user insists on, firmly enough to outweigh its correction."""
        if self.dictionary:
            self.dictionary.learn_all([(word, INSISTENCE)])

    def text(self, unit: int) -> str:
        lexicon, number = divmod(unit, 1 << ID_BITS)
        return self._lexicons[lexicon - 1].texts[number] if lexicon else self._model_text(number)

    def is_blocked(self, word: str) -> bool:
        """Whether `word` is a blocked word, or has one as a part."""
        if not any(form in word.lower() for form in self.blocked):
            return False
        parts = [part.strip("-") for part in self.model.split(word.lower())]
        runs = (
            "".join(parts[a:b]) for a in range(len(parts)) for b in range(a + 1, len(parts) + 1)
        )
        return word.lower() in self.blocked or not self.blocked.isdisjoint(runs)

    def unblocked(self, path: Path, typed: Callable[[int, int], str]) -> Path:
        """The search skips blocked units, but may build the word from others: write it as typed."""
        if not self.blocked:
            return path
        pieces = [
            (typed(*piece[4:]).strip(), Kind.LITERAL, *piece[2:])
            if piece[1] <= Kind.SWIPED_WORD and self.is_blocked(piece[0].replace(SEAM, ""))
            else piece
            for piece in path[0]
        ]
        return pieces, path[1], path[2]

    def _refresh(self) -> None:
        words = self.dictionary.blocked() if self.dictionary else []
        blocked = frozenset(form for word in words for form in self._linked(word))
        if blocked != self.blocked:
            self.blocked, self._settled = blocked, (set(), None)
            casings = {
                casing for form in blocked for casing in (form, form.capitalize(), form.upper())
            }
            suspects = {unit for casing in casings for unit in self.model.containing(casing)}
            self._blocked_units = [
                unit for unit in suspects if self.is_blocked(self.model.text(unit))
            ]
        entries = {
            e
            for e in (self.dictionary.words() if self.dictionary else ())
            if not (blocked and self.is_blocked(e[0]))
        }
        # A word whose count has grown is in both lexicons, and its cheaper entry wins.
        gone = {entry[0] for entry in self._settled[0] - entries} - {entry[0] for entry in entries}
        if gone or len(entries - self._settled[0]) > RECENT_WORDS:
            self._settled = entries, self._personal(entries)
        self._lexicons = [
            found
            for found in (
                self._second,
                self._settled[1],
                self._personal(entries - self._settled[0]),
            )
            if found
        ]
        others = enumerate(self._second.texts if self._second and blocked else (), 1 << ID_BITS)
        self._vocabulary = _native.Vocabulary(
            self.model.native,
            tuple(lexicon.prepared for lexicon in self._lexicons),
            self._blocked_units + [unit for unit, text in others if self.is_blocked(text)],
            [
                [self.model.symbol_numbers.get(letter, _native.NONE) for letter in word]
                for word in words
            ],
        )

    def _linked(self, word: str) -> Iterator[str]:
        """A blocked word, and the forms that it takes before another part."""
        yield word
        rules = self.model.language.compounding
        yield from (
            (word + link.add for link in rules.links if link == Link(add="s")) if rules else ()
        )

    def _personal(self, entries: Iterable[Entry]) -> _Lexicon | None:
        rules = self.model.language.compounding if self.model.info.classes > 1 else None
        links = [link for link in rules.links if link == Link(add=link.add)][:2] if rules else []
        costs: dict[Unit, float] = {}
        readings = {}
        for word, count, reading in sorted(entries):
            cost = costs[Unit(word)] = max(LEARNED_COST - math.log(count), LEAST_COST)
            readings[word] = reading
            if rules and word.isalpha():
                costs[Unit(word, 1, 0)] = costs[Unit(word.lower(), 0, 1)] = cost + PART_COST
                costs |= {
                    Unit(word.lower() + link.add, 0, 1): cost + PART_COST + LINK_COST
                    for link in links
                }
        return self._compile(costs, readings)

    def _spellings(self, units: Sequence[Unit], readings: Mapping[str, str]) -> Iterable[Spelling]:
        return key_spellings(units, self.model.language, {})

    def _compile(self, costs: Mapping[Unit, float], readings: Mapping[str, str]) -> _Lexicon | None:
        """Each unit pays <unk> in its context, and the rest of its cost in the lexicon."""
        if not costs:
            return None
        from keyfst.lexicon.tree import LexiconTree
        from keyfst.model.prepare import prepare_lexicon

        model, numbers, token_of = (
            self.model,
            self.model.symbol_numbers,
            lru_cache(self.model.token),
        )
        units = [unit for unit in costs if token_of(unit.unknown) is not None]
        table = np.array([(token_of(unit.unknown), unit.left, unit.right) for unit in units], UNIT)
        rests = (
            (np.array([costs[unit] for unit in units]) - model.unigram_costs[table["token"]])
            .clip(min=0)
            .tolist()
        )
        entries = []
        for symbols, unit, cost in self._spellings(units, readings):
            # A letter that the model has never seen is typed without its accent, or not at all.
            found = (
                numbers.get(s, numbers.get(unicodedata.normalize("NFD", s)[0])) for s in symbols
            )
            if path := tuple(number for number in found if number is not None):
                entries.append((units[unit].left, path, unit, cost + rests[unit]))
        texts, tree = (
            [unit.text for unit in units],
            LexiconTree.of_spellings(entries, model.info.classes),
        )
        return _Lexicon(texts, prepare_lexicon(model.info, texts, table, tree, model.unigram_costs))


def _common_words(model: Model) -> dict[Unit, float]:
    costs = model.unigram_costs
    ranked = np.argsort(costs, kind="stable")
    ranked = ranked[(model.units["left"][ranked] == 0) & (model.units["right"][ranked] == 0)]
    return {
        model.unit(n): costs.item(n) + SECOND_LANGUAGE_COST
        for n in ranked[:SECOND_LANGUAGE_WORDS].tolist()
    }
