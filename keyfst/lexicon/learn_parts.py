"""Learning a decompounder from word frequencies alone.

A string is a good part if it is a common word in its own right, and if the words that start (or
end) with it mostly have another word on their other side. That holds for German -haus. It fails
for -enten, which is a word too, but mostly the end of Studenten, Patienten and the like.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from keyfst.arrays import Array
from keyfst.language import Compounding, Language
from keyfst.lexicon.decompound import SCORE_STEP, Decompounder
from keyfst.lexicon.learn_links import learn_links
from keyfst.lexicon.units import MAX_LETTERS, is_letters

MIN_LETTERS = 3
MAX_PARTS = 70_000  # On each side of a cut.
LINKED_WORDS = 150_000
# A word's commonness is the log of how much more frequent it is than the rare words.
LISTED_COMMONNESS = 7.0
LINK_PRICE, DROP_PRICE = 1.0, 2.5
# The weights of a part's score and a whole word's. They are round numbers, not fitted.
COMMONNESS_WEIGHT, LENGTH_WEIGHT, PRODUCTIVITY_WEIGHT, BIAS = 0.3, 0.6, 0.4, 4.4
WHOLE_WEIGHT, WHOLE_ALLOWANCE = 0.3, 1.0
SMALLNESS_WEIGHT, LARGE_VOCABULARY = 0.6, 100_000
# How much more often, in nats, a part may occur inside words than alone before that counts.
BOUND_ALLOWANCE, BOUND_WEIGHT = 1.5, 1.0


@dataclass
class _Side:
    """The candidates for one side of a cut."""

    index: dict[str, int]
    commonness: Array
    lengths: Array
    listed: Array

    @classmethod
    def of(cls, commonness: dict[str, float], listed: list[str]) -> "_Side":
        commonness = commonness | dict.fromkeys(listed, LISTED_COMMONNESS)
        index = {text: number for number, text in enumerate(commonness)}
        is_listed = np.zeros(len(index), bool)
        is_listed[[index[text] for text in listed]] = True
        lengths = np.fromiter(map(len, index), int)
        return cls(index, np.fromiter(commonness.values(), float), lengths, is_listed)

    def credibility(self, candidates: Array) -> Array:
        """The chance of being a real word: almost any short string is somewhere in a corpus."""
        odds = self.commonness + 1.5 * self.lengths.clip(max=7) - 9
        return np.append(np.where(self.listed, 0.9, 1 / (1 + np.exp(-odds))), 0)[candidates]

    def table(
        self, found: Array, support: Array, frequency: Array, threshold: float
    ) -> dict[str, int]:
        """Score the candidates from every cut of every word.

        A cut has a candidate or -1, its other side's credibility, and its word's frequency.
        """

        def total(weights: Array) -> Array:
            return np.bincount(found + 1, weights, len(self.index) + 1)[1:]

        hits = total(support)
        reliability = (hits + 1.2) / (total(np.ones(len(found))) + 3)
        boundness = np.log1p(total(frequency)) - self.commonness - BOUND_ALLOWANCE
        scores = (
            np.log(reliability / (1 - reliability))
            + COMMONNESS_WEIGHT * self.commonness.clip(max=8)
            + LENGTH_WEIGHT * self.lengths.clip(max=7)
            + PRODUCTIVITY_WEIGHT * np.log1p(hits)
            - BOUND_WEIGHT * np.where(self.listed | (self.lengths > 6), 0, boundness.clip(min=0))
            - BIAS
            - threshold
        )
        usefulness = self.commonness + 3 * np.log1p(2 * hits)
        kept = np.sort(np.argsort(-usefulness, kind="stable")[:MAX_PARTS])
        texts, steps = list(self.index), np.round(scores / SCORE_STEP).clip(-100, 100).astype(int)
        return {texts[number]: int(steps[number]) for number in kept}


def learn_compounding(
    frequencies: Mapping[str, float], language: Language
) -> tuple[Language, Decompounder]:
    """The language with its links, which are learned if its file gives none; and its parts."""
    rules = language.compounding or Compounding()
    rules = replace(rules, links=rules.links or learn_links(frequencies))
    return replace(language, compounding=rules), learn_decompounder(frequencies, rules)


def learn_decompounder(frequencies: Mapping[str, float], rules: Compounding) -> Decompounder:
    """`frequencies` are of lower-case words, on any scale."""
    words = {w: f for w, f in frequencies.items() if is_letters(w) and len(w) <= MAX_LETTERS}
    if not words:
        return Decompounder({}, {}, {})
    frequency = np.fromiter(words.values(), float)
    frequency = (frequency / np.quantile(frequency, 0.25)).clip(min=1)
    commonness = dict(zip(words, np.log(frequency).tolist(), strict=True))
    modifiers, heads = _candidates(commonness, rules)

    # Only a cut that leaves room for a word on the other side says anything about a part.
    modifier, head = modifiers.index.get, heads.index.get
    first = np.fromiter(
        (modifier(w[:at], -1) for w in words for at in range(2, len(w) - 1)), np.int32
    )
    last = np.fromiter((head(w[at:], -1) for w in words for at in range(2, len(w) - 1)), np.int32)
    cuts = (np.fromiter(map(len, words), int) - 3).clip(min=0)
    frequency = np.repeat(frequency, cuts)
    ends = np.cumsum(cuts[cuts > 0])
    short_head, short_modifier = np.zeros((2, len(first)), bool)
    for letters in (1, 2):
        short_head[(ends - letters).clip(min=0)] = True
        short_modifier[(ends - cuts[cuts > 0] + letters - 1).clip(max=len(first) - 1)] = True

    # In a small vocabulary, a string is less likely to be a word by chance.
    leniency = SMALLNESS_WEIGHT * max(math.log(LARGE_VOCABULARY / len(words)), 0)
    decompounder = Decompounder(
        modifiers.table(
            np.where(short_head, -1, first),
            heads.credibility(last),
            frequency,
            rules.threshold - leniency,
        ),
        heads.table(np.where(short_modifier, -1, last), modifiers.credibility(first), frequency, 0),
        {},
    )
    for word, common in commonness.items():
        resistance = round(WHOLE_WEIGHT * (common - WHOLE_ALLOWANCE) / SCORE_STEP)
        if resistance > 0 and any(
            0 < decompounder.best_analysis(word, linked)[0] <= resistance
            for linked in (False, True)[: 1 + (word in decompounder.modifiers)]
        ):
            decompounder.wholes[word] = resistance
    return decompounder


def _candidates(commonness: dict[str, float], rules: Compounding) -> tuple[_Side, _Side]:
    never = set(f"{rules.function_words} {rules.prefixes} {rules.suffixes}".split())
    words = {w: c for w, c in commonness.items() if len(w) >= MIN_LETTERS and w not in never}
    forms = dict(words)
    common = sorted(words, key=words.__getitem__, reverse=True)[:LINKED_WORDS]
    for link in rules.links:
        price = DROP_PRICE if link.drop else LINK_PRICE
        for word in common:
            form = link.apply(word)
            if form and len(form) >= MIN_LETTERS and form not in never:
                forms[form] = max(forms.get(form, -math.inf), words[word] - price)
    short = rules.short_words.split()
    return (
        _Side.of(forms, rules.particles.split() + short),
        _Side.of(words, rules.word_like_suffixes.split() + short),
    )
