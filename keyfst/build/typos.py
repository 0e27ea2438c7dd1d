"""Telling typos from new words, among those that a spelling dictionary lacks.

Such a string is in the vocabulary either as a word of its own, with a chance that a model of
letters gives, or as a slip on a commoner neighbour, with a chance that grows with that neighbour's
frequency and with how usual the slip is. How usual is learned from the vocabulary itself. So
`definately` is a typo, since so long a string is hardly near `definitely` by chance, and `tbh` is
none.
"""

import re
import string
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from keyfst.arrays import Array, offsets, run_starts
from keyfst.build.neighbours import cuts, neighbours
from keyfst.build.slips import LONG_WORD, Pairs
from keyfst.language import Language, Link
from keyfst.lexicon.units import HYPHEN
from keyfst.lm_build.counts import count
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import END, UNKNOWN

# These are round numbers, chosen by reading what they drop and keep.
NEIGHBOURS, TARGETS = 3, 200_000  # For each word, and from how many of the commonest.
LEAST_RATIO = 2  # How much commoner than its typo a word must be.
NAME_ODDS, LOWER_ODDS = 50, 0.2  # In favour of a word, by whether it is written with a capital.
RESPELLING_ODDS = 20  # In favour of a typo, where only accents or apostrophes differ.
LEAST_ODDS = 0.1  # Of a typo that is worth reporting.
COMMON, RARE = 1e-5, 1e-7  # Frequencies. Above the rare, short strings are ever likelier words.
COMPOUND_SHARE, PART_LETTERS, PART_POWER = 0.3, 3, 0.5  # Of new words, those made of two others.
LETTER_ORDER, LETTER_WORDS = 4, 150_000
DOUBLED = re.compile(r"(.)\1+")
_ACCENTS = re.compile("[\u0300-\u036f']")


class Typo(NamedTuple):
    """In lower case. Frequencies are shares of all running words."""

    typed: str
    meant: str
    probability: float  # That it is a slip on any word, rather than a word.
    frequency: float
    meant_frequency: float


@dataclass
class Usage:
    """How lower-cased words are used, and which of them are known to be right."""

    frequency: Mapping[str, float]
    right: Container[str]
    capitalised: Container[str]  # Mostly so, away from a sentence's start.

    @cached_property
    def common(self) -> dict[str, float]:
        """Letters are in any dictionary, so they have to be very common to count as words."""
        return {
            word: frequency
            for word, frequency in self.frequency.items()
            if frequency > COMMON * 30 ** max(3 - len(word), 0) and word in self.right
        }

    def as_two_words(self, word: str) -> float:
        """How often chance alone puts common words that spell this side by side."""
        common = self.common
        return sum(common[a] * common.get(b, 0) for a, b in cuts(word, 1) if a in common)


def find_typos(usage: Usage, language: Language) -> list[Typo]:
    """Every word that may well be a typo, commonest first."""
    words = sorted(
        (w for w in usage.frequency if HYPHEN not in w), key=lambda w: -usage.frequency[w]
    )
    frequency = np.array([usage.frequency[word] for word in words])
    right = np.array([word in usage.right for word in words], bool)
    if right.all() or not right.any():
        return []
    keys = plain_keys(words, language)
    novelty = _Novelty(usage, language, [word for word in words if word not in usage.right])
    found = {}
    typed, meant = _pairs(keys, frequency, right, language.vowels)
    if len(typed):
        odds = Pairs(words, frequency, right, typed, meant).odds(novelty.expected)
        total, order = np.bincount(typed, odds), np.lexsort((-odds, typed))
        best = order[run_starts(typed[order])]
        found = {
            words[a]: (words[b], total[a]) for a, b in zip(typed[best], meant[best], strict=True)
        }
    for word, other in _respelled(words, keys, usage, language):
        found[word] = other, RESPELLING_ODDS / novelty.name_odds(word, other)

    typos: dict[str, Typo] = {}
    for word in words:
        other, evidence = found.get(word, ("", 0))
        if other in typos and typos[other].probability > 0.5:  # A typo's typo.
            other = typos[other].meant
        if evidence > LEAST_ODDS:
            frequencies = usage.frequency[word], usage.frequency[other]
            typos[word] = Typo(word, other, float(evidence / (1 + evidence)), *frequencies)
    return list(typos.values())


def _respelled(
    words: Sequence[str], keys: Sequence[str], usage: Usage, language: Language
) -> Iterator[tuple[str, str]]:
    """Leaving out an accent or an apostrophe, or writing ß for ss, makes no new word."""
    right = {key: w for key, w in zip(keys[::-1], words[::-1], strict=True) if w in usage.right}
    for word, key in zip(words, keys, strict=True):
        if key in right and word not in usage.right:
            other = right[key]
            allowed = {*other, *language.spellings, *string.ascii_lowercase}
            if allowed.issuperset(word) and 2 * usage.frequency[other] > usage.frequency[word]:
                yield word, other


def plain_keys(words: Sequence[str], language: Language) -> list[str]:
    """The words as someone types them who has only plain letters."""
    text = "\n".join(words)
    for letter, keys in language.spellings.items():
        text = text.replace(letter, keys)
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text)).split("\n")


def _pairs(keys: Sequence[str], frequency: Array, right: Array, vowels: str) -> tuple[Array, Array]:
    """Each word with its commonest neighbours, by number.

    Doubled letters count as one, for `tommorow`. Long words are also compared by their consonants
    alone, for `definetly`.
    """
    skeletons = DOUBLED.sub(r"\1", "\n".join(keys)).split("\n")
    found = [neighbours(skeletons, skeletons[:TARGETS], NEIGHBOURS + 1)]
    long = np.fromiter(map(len, keys), int) >= LONG_WORD
    queries, targets = np.flatnonzero(long & ~right), np.flatnonzero((long & right)[: TARGETS // 4])
    if vowels and len(queries) and len(targets):
        without = str.maketrans("", "", vowels)
        consonants = np.array([skeleton.translate(without) for skeleton in skeletons], object)
        query, target = neighbours(
            consonants[queries].tolist(), consonants[targets].tolist(), 2 * NEIGHBOURS
        )
        found.append((queries[query], targets[target]))
    distinct = np.unique(np.concatenate([a * len(keys) + b for a, b in found]))
    typed, meant = np.divmod(distinct, len(keys))
    kept = (frequency[meant] > LEAST_RATIO * frequency[typed]) & (long | ~right)[typed]
    typed, meant = typed[kept], meant[kept]
    texts = np.array(keys, object)
    near = cpdist(texts[typed], texts[meant], scorer=OSA.distance, score_cutoff=2) <= 2
    return typed[near], meant[near]


class _Novelty:
    """How many words like a given string the vocabulary is expected to hold."""

    def __init__(self, usage: Usage, language: Language, unknown: Sequence[str]) -> None:
        """`unknown` are all the words that the dictionary lacks."""
        self._usage, self._capital_nouns = usage, language.capital_nouns
        self._links = (Link(), *language.compounding.links) if language.compounding else (Link(),)
        parts = {w: f**PART_POWER for w, f in usage.frequency.items() if w in usage.right}
        total = sum(parts.values())
        self._parts = {word: weight / total for word, weight in parts.items()}
        self._compounds = COMPOUND_SHARE * len(unknown) if language.compounding else 0

        costs, words = np.zeros(len(unknown)), np.array(unknown, object)
        halves = np.random.default_rng(0).random(len(words)) < 0.5
        for half in (halves, ~halves):  # A word must not vouch for itself.
            costs[half] = _letter_costs(words[half], words[~half][:LETTER_WORDS])
        self._spelled = dict(zip(unknown, (len(words) * np.exp(-costs)).tolist(), strict=True))

    def expected(self, typed: str, meant: str) -> float:
        frequency = self._usage.frequency[typed]
        spaceless = self._usage.as_two_words(typed) > frequency / 20  # As `alot` is for `a lot`.
        if spaceless and (frequency > 10 * RARE or typed.endswith(meant)):
            return np.inf
        standing = max(frequency / RARE, 1) ** (1.3 if len(typed) < LONG_WORD else 0.3)
        as_compound = self._compounds and self._compounds * self._as_compound(typed)
        return standing * self.name_odds(typed, meant) * self._spelled[typed] + as_compound + 1e-30

    def name_odds(self, typed: str, meant: str) -> float:
        capitalised = self._usage.capitalised
        if typed not in capitalised:
            return LOWER_ODDS
        return 1 if self._capital_nouns and meant in capitalised else NAME_ODDS

    def _as_compound(self, word: str) -> float:
        parts = self._parts
        return sum(
            parts.get(first.removesuffix(link.add) + link.drop, 0) * parts[last]
            for first, last in cuts(word, PART_LETTERS)
            if last in parts
            for link in self._links
            if first.endswith(link.add)
        )


def _letter_costs(words: Array, examples: Array) -> Array:
    if not len(words) or not len(examples):
        return np.zeros(len(words))
    text = "".join(f"{word}\0" for word in (*words, *examples))
    letters, tokens = np.unique(np.frombuffer(text.encode("utf-32-le"), "u4"), return_inverse=True)
    tokens = np.where(tokens == 0, END, tokens + UNKNOWN).astype(np.int32)
    starts = offsets(np.fromiter(map(len, words), int) + 1)
    counts = count(tokens[starts[-1] :], LETTER_ORDER)
    model = estimate(counts, Vocabulary.plain(len(letters) + UNKNOWN, UNKNOWN)).ngrams
    return np.add.reduceat(model.text_costs(tokens[: starts[-1]]), starts[:-1])
