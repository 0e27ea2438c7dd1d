"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998), aware of binding classes.

Occurrences may have weights. An n-gram then gives up the same share of its weight as it would of
its plain count, so the discounts still answer to how much was really seen.
"""

from dataclasses import dataclass

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build.counts import Counts
from keyfst.lm_build.ngrams import BEGIN, END, NEVER, Ngrams

FALLBACK_DISCOUNTS = np.array([0, 0.5, 1.0, 1.5])


@dataclass
class Vocabulary:
    """What estimation needs to know of each token."""

    left_class: Array
    right_class: Array
    unknown: Array  # The token that stands for unseen units of the same binding type.
    prior_counts: Array  # Evidence from outside the corpus, added to the unigram counts.

    @classmethod
    def plain(cls, size: int, unknown: int) -> "Vocabulary":
        left, right = np.zeros((2, size), int)
        return cls(left, right, np.full(size, unknown), np.full(size, 0.01))

    def admits(self, previous: Array, tokens: Array) -> Array:
        """Whether each token can follow the one before it."""
        bound = self.right_class[previous] == self.left_class[tokens]
        return bound & (previous != END) & (tokens != BEGIN)


@dataclass
class Estimate:
    ngrams: Ngrams
    corrections: list[float]  # For each left class, minus the log of its share of the unigrams.
    used_fallback: bool  # The corpus was too small to estimate the discounts from.
    occurrences: Array  # For each row, its count.
    weights: Array  # And the weight of those.


def estimate(counts: Counts, vocabulary: Vocabulary, renormalize: bool = True) -> Estimate:
    """Estimate an unpruned model."""
    size = len(vocabulary.left_class)
    levels = _adjusted_counts(counts)
    tokens = counts[0].token
    adjusted, weight = levels.pop()
    adjusted[tokens == BEGIN] = 0

    freed, used_fallback = _freed(adjusted, weight)
    mass = vocabulary.prior_counts.astype(float)
    mass[tokens] += weight - freed
    # What is taken from rare units goes to unseen ones of their type, as Good-Turing would have it.
    mass += np.bincount(vocabulary.unknown[tokens], freed, size)
    mass[BEGIN] = 0
    class_mass = np.bincount(vocabulary.left_class, mass)
    unigrams = mass / (class_mass[vocabulary.left_class] if renormalize else mass.sum())
    unigrams[BEGIN] = np.exp(-NEVER)

    longer = sum(len(level.keys) for level in counts[1:])
    parent, token, suffix = np.zeros((3, 1 + size + longer), np.int32)
    probability, backoff = np.ones((2, 1 + size + longer))
    token[1 : size + 1], probability[1 : size + 1] = np.arange(size), unigrams
    occurrences, weights = np.zeros((2, 1 + size + longer), np.float32)
    occurrences[tokens + 1], weights[tokens + 1] = counts[0].count, counts[0].weight
    shorter, start = tokens + 1, size + 1  # The table's rows for the order below.
    for level in counts[1:]:
        adjusted, weight = levels.pop()
        freed, fell_back = _freed(adjusted, weight)
        used_fallback |= fell_back
        history, rows = level.history, slice(start, start + len(weight))
        parent[rows], token[rows] = shorter[history], level.token
        suffix[rows] = shorter[level.suffix]
        occurrences[rows], weights[rows] = level.count, level.weight
        totals = np.bincount(history, weight, len(shorter))
        all_freed = np.bincount(history, freed, len(shorter))
        backoff[shorter] = np.divide(all_freed, totals, out=np.ones(len(totals)), where=totals > 0)
        probability[rows] = (weight - freed) / totals[history]
        probability[rows] += backoff[parent[rows]] * probability[suffix[rows]]
        shorter, start = np.arange(rows.start, rows.stop, dtype=np.int32), rows.stop

    ngrams = Ngrams(parent, token, _to_costs(probability), _to_costs(backoff))
    ngrams.suffix = suffix
    corrections = -np.log(class_mass.clip(min=1e-30) / mass.sum())
    return Estimate(ngrams, corrections.tolist(), used_fallback, occurrences, weights)


def _to_costs(probabilities: Array) -> Array:
    return np.negative(np.log(probabilities, out=probabilities), out=probabilities)


def _adjusted_counts(counts: Counts) -> list[tuple[Array, Array]]:
    """Counts and weights by falling order. Below the top, each distinct predecessor counts once.

    An occurrence that has no predecessor, such as one from <s>, counts in full.
    """
    levels = [(counts[-1].count, counts[-1].weight)]
    for level, longer in zip(counts[-2::-1], counts[:0:-1], strict=True):
        size = len(level.keys)
        alone = (level.count - np.bincount(longer.suffix, longer.count, size)).clip(min=0)
        adjusted = np.bincount(longer.suffix, minlength=size) + alone
        preceded = np.bincount(longer.suffix, longer.weight / longer.count, size)
        weight = preceded + alone * level.weight / level.count
        levels.append((adjusted.astype(np.uint32), weight.astype(np.float32)))
    return levels


def _freed(counts: Array, weights: Array) -> tuple[Array, bool]:
    """What each weight gives up, and whether fixed discounts had to be used."""
    seen = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    ceiling = np.arange(1, 4)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = seen[0] / (seen[0] + 2 * seen[1])
        found = ceiling - (ceiling + 1) * ratio * seen[1:] / seen[:-1]
    usable = bool(np.all((found > 0) & (found < ceiling)))
    table = np.concatenate([[0], found]) if usable else FALLBACK_DISCOUNTS
    return table[counts.clip(max=3)] * weights / counts.clip(min=1), not usable
