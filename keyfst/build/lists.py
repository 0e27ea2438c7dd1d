"""All that word lists say: frequencies, pairs, what is offensive, and a dictionary's many forms."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from keyfst import files
from keyfst.build.dictionaries import Hunspell, right_words
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon.units import Unit, is_word
from keyfst.lm_build import combined
from keyfst.lm_build.frequencies import UNRANKED_SHARE, Frequencies
from keyfst.lm_build.word_lists import (
    BLOCKED,
    PAIR,
    SHORTCUT,
    is_hunspell,
    read_entries,
    read_word_list,
)
from keyfst.text.casing import Casing
from keyfst.text.tokens import tokeniser

# Of a Hunspell dictionary's forms, so many may become unigrams, and so many are held in all.
LISTED_FORMS, HELD_FORMS = 100_000, 3_000_000
# Such a dictionary has no frequencies. A form is likelier if it is short, if it is the stem, and if
# the stem's other forms are in use. These are round numbers.
COST_OF_LETTER, STEM_ODDS, UNUSED, USE_POWER = 0.4, 3, 1e-7, 0.6
SHORTEST_OFFENCE = 4
MOST_PAIR_COUNT = 4  # A list's pairs are a few of many, and must leave room for the others.
_COUNTED = re.compile(r"(\S+[\t ]\d+\r?\n){20}")


class WordLists:
    def __init__(self, paths: Sequence[files.StrPath], language: Language) -> None:
        self._language, self._lower = language, Casing(language).lower
        self._offensive: set[str] = set()
        self._shortcuts: defaultdict[str, list[str]] = defaultdict(list)
        self.pairs: list[tuple[Unit, Unit]] = []  # Each as often as it counts as seen.
        self.forms: dict[str, float] = {}  # Hunspell's, with weights, once they are ranked.
        self._lists = [self._read(path) for path in paths]

    @property
    def language(self) -> Language:
        """With the lists' offensive words and shortcuts, once `frequencies` has read them all."""
        offensive = {*self._language.offensive.split(), *filter(is_word, self._offensive)}
        confusions = dict(self._language.confusions)
        for typed, meant in self._shortcuts.items():
            confusions[typed] = " ".join([*confusions.get(typed, "").split(), *meant])
        return replace(self._language, offensive=" ".join(sorted(offensive)), confusions=confusions)

    def frequencies(
        self, words: Sequence[str] = (), counts: Iterable[int] = ()
    ) -> list[Frequencies]:
        """For each list. A text's `words` and their `counts` help to rank a dictionary's forms."""
        if any(isinstance(listed, Hunspell) for listed in self._lists):
            use = self._use(dict(zip(words, counts, strict=True)))
            self._lists = [
                self._ranked(d, use) if isinstance(d, Hunspell) else d for d in self._lists
            ]
        return [listed for listed in self._lists if isinstance(listed, Frequencies)]

    def _read(self, path: files.StrPath) -> Frequencies | Hunspell:
        if is_hunspell(path):
            return Hunspell(path, self._language)
        counts: dict[str, float] = {}
        for words, count, note in read_entries(path):
            if note == SHORTCUT:
                self._shortcuts[self._lower(words[0])].append(self._lower(words[1]))
            elif note == BLOCKED:
                self._offensive.update(words)
            elif note == PAIR and all(map(is_word, words)):
                pair = Unit(self._terms(words[0])[-1]), Unit(self._terms(words[1])[0])
                self.pairs += [pair] * min(math.ceil(count), MOST_PAIR_COUNT)
            elif note != PAIR:
                for term in (term for word in words for term in self._terms(word)):
                    counts[term] = counts.get(term, 0) + count
        if not counts:
            raise InputError("no words found; write a word on each line", path)
        return Frequencies.of_list(counts, curated=_opens_with(combined.OPENING, path))

    def _terms(self, word: str) -> list[str]:
        """An elided word, as the l' of l'ami, is one of its own."""
        first, apostrophe, rest = word.partition("'")
        is_elided = rest and tokeniser(self._language).is_elided(first + apostrophe)
        return [first.lower() + apostrophe, rest] if is_elided else [word]

    def _use(self, seen: Mapping[str, int]) -> dict[str, float]:
        """Shares of running text, by the text and the lists that have any."""
        use: defaultdict[str, float] = defaultdict(float)
        total = sum(seen.values())
        for word, count in seen.items():
            use[self._lower(word)] += count / total
        for listed in self._lists:
            if isinstance(listed, Frequencies) and listed.ranked:
                for word, share in listed.shares.items():
                    use[self._lower(word)] += share
        return use

    def _ranked(self, dictionary: Hunspell, use: Mapping[str, float]) -> Frequencies:
        weights: dict[str, float] = {}
        shunned = set()
        for forms, suggested in dictionary.families():
            if not suggested:
                shunned.update(forms)
                continue
            family = list(filter(is_word, dict.fromkeys(forms)))
            used = sum(use.get(self._lower(form), 0) for form in family)
            weight = STEM_ODDS * (1 + used / UNUSED) ** USE_POWER / math.sqrt(len(family) or 1)
            for at, form in enumerate(family):
                own = weight * math.exp(-COST_OF_LETTER * len(form)) / (STEM_ODDS if at else 1)
                weights[form] = max(own, weights.get(form, 0))
            if len(weights) > 1.2 * HELD_FORMS:
                weights = _best(weights, HELD_FORMS)
        if not weights:
            raise InputError("the dictionary holds no words; check its .dic file", dictionary.path)
        self._offensive.update(filter(_may_offend, shunned.difference(weights)))
        listed = _best(weights, LISTED_FORMS)
        scale = UNRANKED_SHARE / sum(listed.values())
        self.forms = weights | self.forms
        return Frequencies({w: weight * scale for w, weight in listed.items()}, False, curated=True)


def curated_words(path: files.StrPath, language: Language) -> dict[str, float]:
    """A vocabulary's words, all alike."""
    words = sorted(right_words([path], language)) if is_hunspell(path) else read_word_list(path)
    return dict.fromkeys([*words, *language.elisions.split()], 1.0)


def refuse_lists(texts: Iterable[files.StrPath]) -> None:
    """Any file has words, so a list in a corpus's place would quietly make a wrong model."""
    for path in texts:
        if is_hunspell(path) or any(
            _opens_with(kind, path) for kind in (combined.OPENING, _COUNTED)
        ):
            raise InputError("this is a word list, not running text; give it with --words", path)


def _opens_with(pattern: re.Pattern[str], path: files.StrPath) -> bool:
    """Only a file can be read twice."""
    opening = files.opening(path, 4096) if Path(path).is_file() else b""
    return bool(pattern.match(re.sub(r"(?m)^#.*\n", "", opening.decode(errors="replace"))))


def _may_offend(word: str) -> bool:
    """Dictionaries also keep km, XIXe and qu' from suggestions. Those are merely not added."""
    return len(word) >= SHORTEST_OFFENCE and word.isalpha() and word.islower()


def _best(weights: Mapping[str, float], count: int) -> dict[str, float]:
    return {word: weights[word] for word in heapq.nlargest(count, weights, weights.__getitem__)}
