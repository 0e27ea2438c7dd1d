"""Keeping a search's vocabulary in step with a user's dictionary and second language."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from keyfst import _native
from keyfst._native import SEAM, Kind, Path, Piece
from keyfst.decoder.context import tokens_of
from keyfst.lexicon.spelling import Spelling, key_spellings
from keyfst.lexicon.units import Unit, is_word
from keyfst.model import Model
from keyfst.text import composed

if TYPE_CHECKING:
    from keyfst.decoder.added_lexicon import AddedLexicon
    from keyfst.editor.dictionary import UserDictionary

INSISTENCE = 20  # How often a word counts as learned when the user undoes its correction.
RECENT_WORDS = 300  # New words get a small lexicon of their own, until there are this many.

Entry = tuple[str, int, str]  # A word, its count and its reading.


class PersonalWords:
    """The model's words and the user's. Threads may share it."""

    def __init__(
        self, model: Model, dictionary: "UserDictionary | None", second: Model | None = None
    ) -> None:
        self.model, self.dictionary = model, dictionary
        self._lower = model.casing.lower
        self.blocked: frozenset[str] = frozenset()
        self._blocked_units: list[int] = []
        self._addresses: list[str] = []  # And codes: all that is learned, but is no word.
        self._trusted: dict[str, list[int]] = {}  # Never corrected; with their symbols.
        self._second = self._second_lexicon(second) if second else []
        self._settled_entries: set[Entry] = set()
        self._settled: list[AddedLexicon] = []
        self._lexicons: list[AddedLexicon] = []
        self._vocabulary, self._lock = model.vocabulary, threading.Lock()
        self._version: object = None if dictionary or second or model.language.offensive else ()
        self._model_text = lru_cache(1 << 15)(model.text)

    def vocabulary(self) -> _native.Vocabulary:
        version = self.dictionary.version if self.dictionary else ()
        if version != self._version:
            with self._lock:
                self._refresh()
                self._version = version
        return self._vocabulary

    def with_dictionary(self) -> Self:
        """Itself, if it has one; or else the same languages with a new one, kept in memory."""
        if self.dictionary:
            return self
        from keyfst.editor.dictionary import UserDictionary

        words = type(self)(self.model, UserDictionary())
        words._second = self._second
        return words

    def teach(self, word: str) -> bool:
        """Learn a word firmly enough to outweigh its correction, and say whether it is new."""
        self.vocabulary()
        is_new = self._lower(word) not in self._trusted
        if self.dictionary:
            self.dictionary.learn_all([(word, INSISTENCE)])
        return is_new

    def forget(self, text: str) -> None:
        if self.dictionary:
            for word in text.split():
                self.dictionary.forget(word)

    def remembered(self, previous: str, begun: str) -> list[str]:
        """The user's words after `previous`, and their addresses, that start with `begun`."""
        if not self.dictionary:
            return []
        known = [*self.dictionary.followers(previous), *(self._addresses if begun else ())]
        fitting = (word for word in known if self._lower(word).startswith(self._lower(begun)))
        return [word for word in fitting if not self.is_blocked(word)]

    def text(self, unit: int) -> str:
        lexicon, number = divmod(unit, _native.UNITS_PER_LEXICON)
        return self._lexicons[lexicon - 1].texts[number] if lexicon else self._model_text(number)

    def is_blocked(self, word: str) -> bool:
        """Whether `word` is a blocked word, or has one as a part."""
        word = self._lower(word)
        if not any(form in word for form in self.blocked):
            return False
        parts = [part.strip("-") for part in self.model.split(word)]
        runs = ("".join(parts[a:b]) for a, b in combinations(range(len(parts) + 1), 2))
        return word in self.blocked or not self.blocked.isdisjoint(runs)

    def is_protected(self, piece: Piece) -> bool:
        """What no second pass may replace: all but words, and words that were plainly meant."""
        if piece.kept or piece.kind is Kind.VERBATIM:
            return True
        word, typed = piece.text.replace(SEAM, ""), piece.typed.strip()
        if piece.careful and word in (typed, self._lower(typed)):
            return True
        return any(self._lower(form) in self._trusted for form in (word, *piece.text.split(SEAM)))

    def unblocked(self, path: Path) -> Path:
        """The search skips blocked units, but may build the word from others: write it as typed."""
        if self.blocked:
            for piece in path.pieces:
                if piece.kind is Kind.WORD and self.is_blocked(piece.text.replace(SEAM, "")):
                    piece.text, piece.kind = piece.typed.strip(), Kind.LITERAL
        return path

    def _refresh(self) -> None:
        blocked_words = self.dictionary.blocked() if self.dictionary else []
        # A dictionary knows no language, and may have made the wrong letter of a first capital.
        blocked_words += [
            self._lower(composed(word[:1].upper() + word[1:])) for word in blocked_words
        ]
        self._block(frozenset(form for word in blocked_words for form in self._forms(word)))
        entries = self._entries(self.dictionary) if self.dictionary else set()
        if self.blocked:
            entries = {entry for entry in entries if not self.is_blocked(entry[0])}
        # A word whose count has grown is in both lexicons, and its cheaper entry wins.
        gone = {entry[0] for entry in self._settled_entries - entries}
        gone.difference_update(entry[0] for entry in entries)
        if gone or len(entries - self._settled_entries) > RECENT_WORDS:
            self._settled_entries, self._settled = entries, self._learned_lexicon(entries)
        recent = self._learned_lexicon(entries - self._settled_entries)
        self._lexicons = [*self._second, *self._settled, *recent]
        codes = (entry for entry in entries if not is_word(entry[0]))
        self._addresses = [
            word for word, _, _ in sorted(codes, key=lambda entry: (-entry[1], entry))
        ]
        symbols = self.model.symbol_numbers
        own = (*(entry[0] for entry in entries), *self.model.language.offensive.split())
        self._trusted = {
            word: self._trusted.get(word) or [symbols.get(letter, _native.NONE) for letter in word]
            for word in (*self.blocked, *map(self._lower, own))
        }
        self._vocabulary = _native.Vocabulary(
            self.model.native,
            tuple(lexicon.prepared for lexicon in self._lexicons),
            self._blocked_units,
            list(self._trusted.values()),
        )

    def _entries(self, dictionary: "UserDictionary") -> set[Entry]:
        """A capital that only ever opened a sentence says nothing of its word's case."""
        entries, openers = dictionary.words(), dictionary.openers()
        return {
            (self._in_sentence(word, dictionary) if word in openers else word, count, reading)
            for word, count, reading in entries
        }

    def _in_sentence(self, word: str, dictionary: "UserDictionary") -> str:
        tokens = tokens_of(self.model, word, opens=True)
        if tokens != [_native.UNKNOWN]:
            is_small = self.model.text(tokens[-1]).islower()
        else:  # It may be a noun, or the start of a name.
            following = "".join(dictionary.followers(word)[:1])
            is_small = following.islower() and not self.model.language.capital_nouns
        return self._lower(word) if is_small and word[1:].islower() else word

    def _block(self, forms: frozenset[str]) -> None:
        if forms == self.blocked:
            return
        self.blocked, self._settled_entries, self._settled = forms, set(), []
        casings = {casing for form in forms for casing in self.model.casing.forms(form)}
        suspects = {unit for casing in casings for unit in self.model.containing(casing)}
        texts = {unit: self.model.text(unit) for unit in suspects}
        for lexicon in self._second:
            texts.update(enumerate(lexicon.texts, _native.UNITS_PER_LEXICON))
        self._blocked_units = [unit for unit, text in texts.items() if self.is_blocked(text)]

    def _forms(self, word: str) -> Iterator[str]:
        """A blocked word and its inflections, with its last letter doubled or dropped too."""
        yield word
        for ending in self.model.language.inflections.split():
            yield word + ending
            if len(word) > 2:  # A short stem, or a short ending, would spell other words.
                yield from [word + word[-1] + ending, word[:-1] + ending][: len(ending) - 1]

    def _spellings(self, units: Sequence[Unit], readings: Mapping[str, str]) -> Iterable[Spelling]:
        """Whoever learns an offensive word wants it."""
        return key_spellings(units, replace(self.model.language, offensive=""), {})

    def _learned_lexicon(self, entries: Collection[Entry]) -> "list[AddedLexicon]":
        if not entries:
            return []
        from keyfst.decoder.added_lexicon import compile_lexicon, learned_units

        costs = learned_units(self.model, ((word, count) for word, count, _ in sorted(entries)))
        readings = {word: reading for word, _, reading in entries}
        return [compile_lexicon(self.model, costs, lambda units: self._spellings(units, readings))]

    def _second_lexicon(self, second: Model) -> "list[AddedLexicon]":
        from keyfst.decoder.added_lexicon import common_units, compile_lexicon

        shunned = {*self.model.language.offensive.split(), *second.language.offensive.split()}
        costs = {u: cost for u, cost in common_units(second).items() if u.text not in shunned}
        return [compile_lexicon(self.model, costs, lambda units: self._spellings(units, {}))]
