"""Telling typos from new words, with the model in place of a dictionary.

As in `build.typos`, a string is either a word of its own, with a chance that a model of letters
gives, or a slip on a neighbour, with that neighbour's chance. One text is too small to learn the
slips' rates from, so they are fixed. Repetition and capitals speak for a word.
"""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

import numpy as np
from rapidfuzz.distance import OSA

from keyfst._native import CAPITAL_END, FIRST_LETTER
from keyfst.adapt.base import Base
from keyfst.arrays import offsets
from keyfst.build.neighbours import cuts, neighbours
from keyfst.build.slips import LONG_WORD, edge_change
from keyfst.build.typos import DOUBLED, plain_keys
from keyfst.lm_build.ngrams import END, UNKNOWN

# In nats, and round numbers: for a slip, for a usual one instead, and for one in the first letter.
SLIP, USUAL_SLIP, FIRST_LETTER_SLIP = 6.0, 3.0, 3.0
# In favour of a word: any, one with a capital, and one used twice as often. Misspellings recur too.
BONUS, NAME_BONUS, BONUS_PER_DOUBLING = 3.0, 5.0, 1.5
TARGETS, NEIGHBOURS = 60_000, 12
COMMON_COST = 7.0  # Only words as common as this run together by mistake; others make compounds.
USUAL_RATIO, SHORTEST_OWN = 5, 5  # For a slip on one of the text's own new words.
LONGEST_ACRONYM = 5
REGULAR_SHARE, SAMPLE = 0.1, 20_000  # Of the words that could take an ending, if it is regular.


def find_typos(counts: Mapping[str, int], base: Base) -> dict[str, str]:
    """What each of a text's typos was meant to be."""
    doubtful = base.doubtful_words()
    judge = _Judge(base, doubtful)
    new = {word: count for word, count in counts.items() if base.lower(word) not in base.casings}
    suspects = [
        w for w in counts if (w in new or base.lower(w) in doubtful) and not _is_deliberate(w)
    ]
    typos = {}
    for word, (meant, gain) in zip(suspects, judge.corrections(suspects), strict=True):
        is_name = word != word.lower() and (meant.islower() or not base.language.capital_nouns)
        uses = 1 if counts.get(meant, 0) > counts[word] else counts[word]
        if gain > BONUS + NAME_BONUS * is_name + BONUS_PER_DOUBLING * math.log2(uses):
            typos[word] = meant
    for word, meant in _slips_on_own_words(new):
        if meant not in typos and not judge.is_regular(word.lower(), meant.lower()):
            typos[word] = meant
    return typos


def _is_deliberate(word: str) -> bool:
    """Nobody slips into `qPCR`."""
    return word[1:] != word[1:].lower() and (len(word) <= LONGEST_ACRONYM or not word.isupper())


def _slips_on_own_words(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    words = sorted((w for w in counts if len(w) >= SHORTEST_OWN), key=lambda word: -counts[word])
    if lower := [word.lower() for word in words]:
        for a, b in zip(*neighbours(lower, lower, NEIGHBOURS), strict=True):
            rarer = USUAL_RATIO * counts[words[a]] <= counts[words[b]]
            if rarer and OSA.distance(lower[a], lower[b]) == 1:
                yield words[a], words[b]


class _Judge:
    """All words here are in lower case."""

    def __init__(self, base: Base, doubtful: Container[str]) -> None:
        self._base = base
        self._targets = list(islice((w for w in base.casings if w not in doubtful), TARGETS))
        self._right = set(self._targets)
        self._share_with = cache(self._share_with_ending)
        self._no_vowels = str.maketrans(dict.fromkeys(base.language.vowels, "a"))

    def corrections(self, words: Sequence[str]) -> list[tuple[str, float]]:
        """For each word: what else it may be, and by how many nats that is the likelier."""
        if not words:
            return []
        lower = [word.lower() for word in words]
        best = list(map(self._as_two_words, lower))
        keys, target_keys = (
            plain_keys(each, self._base.language) for each in (lower, self._targets)
        )
        skeletons = (
            DOUBLED.sub(r"\1", "\n".join(each)).split("\n") for each in (keys, target_keys)
        )
        for at, target in zip(
            *neighbours(next(skeletons), next(skeletons), NEIGHBOURS), strict=True
        ):
            word, other = lower[at], self._targets[target]
            if word != other and not self.is_regular(word, other):
                cost = self._base.word_cost(other) + self._slip_cost(keys[at], target_keys[target])
                best[at] = min(best[at], (cost, self._base.casings[other][0]))
        own = map(min, self._spelling_costs(lower), map(self._base.word_cost, lower))
        return [(meant, as_word - cost) for as_word, (cost, meant) in zip(own, best, strict=True)]

    def is_regular(self, word: str, other: str) -> bool:
        """Whether many words have a form that differs from them as `word` does from `other`."""
        old, new = edge_change(word, other)
        return old.endswith("$") and self._share_with(old[:-1], new[:-1]) > REGULAR_SHARE

    def _share_with_ending(self, old: str, new: str) -> float:
        stems = [word.removesuffix(old) for word in self._targets[:SAMPLE] if word.endswith(old)]
        return sum(stem + new in self._right for stem in stems) / (len(stems) + 100)

    def _as_two_words(self, word: str) -> tuple[float, str]:
        cost = self._base.word_cost
        pairs = (pair for pair in cuts(word, 1) if max(map(cost, pair)) < COMMON_COST)
        return min(
            ((cost(a) + cost(b) + USUAL_SLIP, f"{a} {b}") for a, b in pairs), default=(math.inf, "")
        )

    def _slip_cost(self, typed: str, meant: str) -> float:
        """Doubling a letter, a swap and the wrong vowel are the usual slips."""
        slips = OSA.distance(typed, meant)
        if slips > 1 + (len(typed) >= LONG_WORD):
            return math.inf
        plain = (DOUBLED.sub(r"\1", word.translate(self._no_vowels)) for word in (typed, meant))
        unusual = min(OSA.distance(*plain), slips) * (sorted(typed) != sorted(meant))
        opening = FIRST_LETTER_SLIP * (typed[0] != meant[0])
        return SLIP * unusual + USUAL_SLIP * (slips - unusual) + opening

    def _spelling_costs(self, words: Sequence[str]) -> list[float]:
        """What the model charges for each as an unknown word, in either case."""
        model, letters = self._base.model, self._base.stored.spelling.unpack()
        numbers = {symbol: FIRST_LETTER + n for symbol, n in model.symbol_numbers.items()}
        costs = []
        for ending in ([END], [CAPITAL_END, END]):
            spelled = [[*(numbers.get(letter, UNKNOWN) for letter in w), *ending] for w in words]
            starts = offsets(np.fromiter(map(len, spelled), int))[:-1]
            costs.append(np.add.reduceat(letters.text_costs(np.concatenate(spelled)), starts))
        return (np.minimum(*costs) + model.unigram_costs[UNKNOWN]).tolist()
