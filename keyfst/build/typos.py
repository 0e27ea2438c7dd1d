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
from rapidfuzz.distance import OSA, Levenshtein, Postfix, Prefix
from rapidfuzz.process import cpdist

from keyfst.arrays import Array, offsets, run_starts
from keyfst.build.neighbours import cuts, neighbours
from keyfst.language import Language, Link
from keyfst.lexicon.units import HYPHEN
from keyfst.lm_build.counts import count
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import END, UNKNOWN

# These are round numbers, chosen by reading what they drop and keep.
NEIGHBOURS, TARGETS = 3, 200_000  # For each word, and from how many of the commonest.
LEAST_RATIO, USUAL_RATIO = 2, 15  # How much commoner than its typo a word is.
FREQUENCY_POWER = 0.7  # A word ten times as common has five times as many listed typos.
NAME_ODDS, LOWER_ODDS = 50, 0.2  # In favour of a word, by whether it is written with a capital.
AGAIN = 0.03  # The chance of the most usual slip, in a word that already has one.
RESPELLING_ODDS, LEAST_ODDS = 20, 0.1
COMMON = 1e-5
RARE = 1e-7  # Above this frequency, short strings are ever more likely to be words.
UNLISTED_TARGET = 0.03  # Against a slip on a word that the dictionary lacks too.
COMPOUND_SHARE, PART_LETTERS, PART_POWER = 0.3, 3, 0.5  # Of new words, those made of two others.
# For each form that a dictionary has, such as a plural, it lacks this many of the same kind.
MISSING_FORMS, ENDING = 0.3, 3
LONG_WORD = 7  # Letters. From here on, few words are neighbours by chance.
LETTER_ORDER, LETTER_WORDS, ROUNDS = 4, 150_000, 6
_DOUBLED = re.compile(r"(.)\1+")
_ACCENTS = re.compile("[\u0300-\u036f']")

Slip = tuple[str, str]  # The letters meant and those typed; ^ and $ are a word's edges.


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
    words = sorted(filter(_is_plain, usage.frequency), key=lambda word: -usage.frequency[word])
    frequency = np.array([usage.frequency[word] for word in words])
    right = np.array([word in usage.right for word in words], bool)
    if right.all() or not right.any():
        return []
    keys = _keys(words, language)
    novelty = _Novelty(usage, language, [word for word in words if word not in usage.right])
    found = {}
    typed, meant = _pairs(keys, frequency, right, language.vowels)
    if len(typed):
        odds = _Pairs(words, frequency, right, typed, meant).odds(novelty)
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


def _is_plain(word: str) -> bool:
    return HYPHEN not in word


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


def _keys(words: Sequence[str], language: Language) -> list[str]:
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
    skeletons = _DOUBLED.sub(r"\1", "\n".join(keys)).split("\n")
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
    typed, meant = np.divmod(
        np.unique(np.concatenate([a * len(keys) + b for a, b in found])), len(keys)
    )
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


class _Pairs:
    """Words beside much commoner neighbours, with the one or two slips between them."""

    def __init__(
        self, words: Sequence[str], frequency: Array, right: Array, typed: Array, meant: Array
    ) -> None:
        self._words, self._right, self._typed, self._meant = words, right, typed, meant
        self._ratio = frequency[meant] / frequency[typed]
        self._exposure = (frequency / frequency[-1]) ** FREQUENCY_POWER
        index: dict[Slip, int] = {}
        found = (
            [index.setdefault(slip, len(index)) for slip in _slips(words[a], words[b])]
            for a, b in zip(typed.tolist(), meant.tolist(), strict=True)
        )
        self._first, self._second = np.array([[*slips, -1, -1][:2] for slips in found]).T
        self._slips = list(index)

    def odds(self, novelty: _Novelty) -> Array:
        """For each pair, the odds that the rarer word is a slip on the other."""
        words, typed, meant = self._words, self._typed, self._meant
        possible = ~self._right[typed] & (self._first >= 0)
        as_word = np.full(len(typed), np.inf)
        as_word[possible] = [
            novelty.expected(words[a], words[b])
            for a, b in zip(typed[possible].tolist(), meant[possible].tolist(), strict=True)
        ]
        exposure = self._exposure[meant] * (self._ratio / USUAL_RATIO).clip(max=1) ** 2
        exposure *= np.where(self._right[meant], 1, UNLISTED_TARGET)

        single = self._second < 0
        chances, regular = self._chances(), self._regularity()
        rates = np.full(len(self._slips), 1e-4)
        for _ in range(ROUNDS):
            as_slip = (
                exposure * rates[self._first] * np.where(single, 1, _again(rates)[self._second])
            )
            odds = as_slip / (as_word + as_slip * regular)
            shares = odds / (1 + np.bincount(typed, odds)[typed])
            rates = (
                np.bincount(self._first[possible], (shares * single)[possible], len(rates)) + 0.1
            ) / chances
        return odds

    def _chances(self) -> Array:
        """How exposed the vocabulary is to each slip, estimated from a sample of its words."""
        exposure, size = self._exposure * self._right, 10_000
        sample = np.random.default_rng(0).choice(len(exposure), size, p=exposure / exposure.sum())
        text = "".join(f"^{self._words[number]}$" for number in sample)
        found = {letters: text.count(letters) for letters in {meant for meant, _ in self._slips}}
        return np.array([found[meant] + 10 for meant, _ in self._slips]) * exposure.sum() / size

    def _regularity(self) -> Array:
        """For each pair, the odds that such a change at a word's edge makes a regular form."""
        index = {("", ""): 0}
        changes = np.array(
            [
                index.setdefault(_edge_change(self._words[a], self._words[b]), len(index))
                for a, b in zip(self._typed.tolist(), self._meant.tolist(), strict=True)
            ]
        )
        long = np.fromiter(map(len, self._words), int)[self._typed] >= LONG_WORD
        telling, is_right = (
            long & self._right[self._meant] & (changes > 0),
            self._right[self._typed],
        )
        right = np.bincount(changes[telling & is_right], minlength=len(index))
        unknown = np.bincount(changes[telling & ~is_right], minlength=len(index))
        share = (MISSING_FORMS * right / (unknown + 1)).clip(max=0.9)
        return (share / (1 - share))[changes]


def _edge_change(typed: str, meant: str) -> Slip:
    """The endings that differ, or the starts; nothing if the words differ further in."""
    same = Prefix.similarity(typed, meant)
    if len(meant) - same <= ENDING:
        return meant[same:] + "$", typed[same:] + "$"
    same = Postfix.similarity(typed, meant)
    if same and len(meant) - same <= 1:
        return "^" + meant[:-same], "^" + typed[:-same]
    return "", ""


def _again(rates: Array) -> Array:
    """The chance of each slip in a word that already has one."""
    return AGAIN * np.sqrt(rates / rates.max())


def _slips(typed: str, meant: str) -> list[Slip]:
    """Nothing if there are over two."""
    typed, meant = f"^{typed}$", f"^{meant}$"
    edits = Levenshtein.editops(meant, typed).as_list()
    if len(edits) == 2 and OSA.distance(meant, typed) == 1:
        swapped = meant[edits[0][1] :][:2]
        return [(swapped, swapped[::-1])]
    if len(edits) > 2 or (len(edits) == 2 and meant[1:-1] in typed):  # Or it is an affix.
        return []
    return [_slip(meant, typed, *edit) for edit in edits]


def _slip(meant: str, typed: str, kind: str, at: int, typed_at: int) -> Slip:
    old = meant[at] if kind != "insert" else ""
    new = typed[typed_at] if kind != "delete" else ""
    before, after = meant[at - 1], meant[at + len(old)]
    if (letter := old + new) in (before, after):  # Doubled, or no longer.
        return letter + old, letter + new
    before, after = before * (before == "^"), after * (after == "$")
    return before + old + after, before + new + after
