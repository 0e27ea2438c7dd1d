"""What a word list says about how often words are used."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

# Kneser-Ney's unigrams count contexts, which grow more slowly than occurrences.
FLATTENING = 0.8
# For all the words of a list that gives no frequencies: of running text, and of the unigrams.
UNRANKED_SHARE, UNRANKED_UNIGRAMS = 0.01, 0.1


@dataclass
class Frequencies:
    shares: dict[str, float]  # Of running text.
    ranked: bool  # The list tells common words from rare ones.
    curated: bool = False  # Its capitals are right.

    @classmethod
    def of_list(cls, counts: Mapping[str, float], curated: bool = False) -> "Frequencies":
        """Without counts, a long list's order is a ranking, unless it is the alphabet's."""
        values = np.fromiter(counts.values(), float)
        ranked = bool(values.max() > 2 * values.min())
        if not ranked and len(values) > 1000:
            ranked = sum(a.lower() <= b.lower() for a, b in pairwise(counts)) < 0.8 * len(values)
            ranks = np.arange(len(values)) + 2.0
            values = 1 / (ranks * np.sqrt(1 + ranks / 10_000)) if ranked else values  # Zipf's law.
        values *= (1 if ranked else UNRANKED_SHARE) / values.sum()
        return cls(dict(zip(counts, values.tolist(), strict=True)), ranked, curated)

    def lower_cased(self, lower_of: Callable[[str], str] = str.lower) -> dict[str, float]:
        shares: dict[str, float] = {}
        for word, share in self.shares.items():
            lower = lower_of(word)
            shares[lower] = shares.get(lower, 0) + share
        return shares


def as_unigrams(frequencies: Mapping[str, float]) -> dict[str, float]:
    """Frequencies on any scale, as a distribution that can stand beside Kneser-Ney's unigrams."""
    values = np.fromiter(frequencies.values(), float) ** FLATTENING
    return dict(zip(frequencies, (values / values.sum()).tolist(), strict=True))


def mix(lists: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """The average of what `as_unigrams` makes of each list of counts."""
    mixed: Counter[str] = Counter()
    for listed in map(Frequencies.of_list, lists):
        share = 1 if listed.ranked else UNRANKED_UNIGRAMS
        mixed.update({word: share * p for word, p in as_unigrams(listed.shares).items()})
    total = sum(mixed.values())
    return {word: weight / total for word, weight in mixed.items()}
