"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998), aware of binding classes."""

from dataclasses import dataclass

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build.counts import Counts, add_up
from keyfst.lm_build.ngrams import BEGIN, NEVER, Ngrams

FALLBACK_DISCOUNTS = np.array([0, 0.5, 1.0, 1.5])


@dataclass
class Vocabulary:
    """What estimation needs to know of each token."""

    left_class: Array
    unknown: Array  # The token that stands for unseen units of the same binding type.
    prior_counts: Array  # Evidence from outside the corpus, added to the unigram counts.

    @classmethod
    def plain(cls, size: int, unknown: int) -> "Vocabulary":
        return cls(np.zeros(size, int), np.full(size, unknown), np.full(size, 0.01))


@dataclass
class Estimate:
    ngrams: Ngrams
    corrections: list[float]  # For each left class, minus the log of its share of the unigrams.
    used_fallback: bool  # The corpus was too small to estimate the discounts from.


def estimate(counts: Counts, vocabulary: Vocabulary, renormalize: bool = True) -> Estimate:
    """Estimate an unpruned model."""
    size, bits = len(vocabulary.left_class), counts.bits
    last_token = (1 << bits) - 1
    levels = _adjusted_counts(counts)
    tokens, adjusted = levels.pop()

    discounts, used_fallback = _discounts(adjusted)
    mass = vocabulary.prior_counts.astype(float)
    mass[tokens] += adjusted - discounts
    # What is taken from rare units goes to unseen ones of their type, as Good-Turing would have it.
    mass += np.bincount(vocabulary.unknown[tokens], discounts, size)
    mass[BEGIN] = 0
    class_mass = np.bincount(vocabulary.left_class, mass)
    unigrams = mass / (class_mass[vocabulary.left_class] if renormalize else mass.sum())

    parents, probabilities = [np.zeros(size + 1, np.int32)], [np.ones(1), unigrams]
    all_tokens = [np.zeros(1, np.int32), np.arange(size, dtype=np.int32)]
    backoffs, suffixes = [np.ones(1)], [np.zeros(size + 1, np.int32)]
    shorter_keys, first_row = np.arange(size), 1
    for order in range(2, counts.order + 1):
        keys, adjusted = levels.pop()
        discounts, fell_back = _discounts(adjusted)
        used_fallback |= fell_back
        history = np.searchsorted(shorter_keys, keys >> bits).astype(np.int32)
        shorter = (1 << (order - 1) * bits) - 1
        suffix = np.searchsorted(shorter_keys, keys & shorter).astype(np.int32)
        totals = np.bincount(history, adjusted, len(shorter_keys))
        freed = np.bincount(history, discounts, len(shorter_keys))
        backoff = np.divide(freed, totals, out=np.ones(len(totals)), where=totals > 0)
        own = (adjusted - discounts) / totals[history]
        del adjusted, discounts, totals, freed  # This is where a build's memory peaks.
        own += backoff[history] * probabilities[-1][suffix]
        probabilities.append(own)
        backoffs.append(backoff)
        parents.append(history + np.int32(first_row))
        suffixes.append(suffix + np.int32(first_row))
        all_tokens.append((keys & last_token).astype(np.int32))
        shorter_keys, first_row = keys, first_row + len(shorter_keys)
        del keys, history, suffix, own
    backoffs.append(np.ones(len(shorter_keys)))
    del shorter_keys

    unigrams[BEGIN] = np.exp(-NEVER)
    ngrams = Ngrams(_joined(parents), _joined(all_tokens), _costs(probabilities), _costs(backoffs))
    ngrams.suffix = _joined(suffixes)
    corrections = -np.log(class_mass.clip(min=1e-30) / mass.sum())
    return Estimate(ngrams, corrections.tolist(), used_fallback)


def _joined(parts: list[Array]) -> Array:
    """Empties the list, so that its memory is free for the next."""
    whole = np.concatenate(parts)
    parts.clear()
    return whole


def _costs(probabilities: list[Array]) -> Array:
    whole = _joined(probabilities)
    return np.negative(np.log(whole, out=whole), out=whole)


def _adjusted_counts(counts: Counts) -> list[tuple[Array, Array]]:
    """Keys and counts by falling order. Below the top, a count is of distinct predecessors."""
    levels = []
    keys, adjusted = counts.keys, counts.counts
    for order in range(counts.order, 1, -1):
        suffixes = keys & ((1 << (order - 1) * counts.bits) - 1)
        # Nothing precedes <s>, so an n-gram that starts there keeps its real count.
        padded = suffixes >> ((order - 2) * counts.bits) == BEGIN
        levels.append((keys[~padded], adjusted[~padded]))
        keys, adjusted = add_up(suffixes, np.where(padded, adjusted, 1))
    return [*levels, (keys, adjusted)]


def _discounts(counts: Array) -> tuple[Array, bool]:
    """The discount of each count, and whether fixed discounts had to be used."""
    seen = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    ceiling = np.arange(1, 4)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = seen[0] / (seen[0] + 2 * seen[1])
        found = ceiling - (ceiling + 1) * ratio * seen[1:] / seen[:-1]
    usable = bool(np.all((found > 0) & (found < ceiling)))
    table = np.concatenate([[0], found])
    return (table if usable else FALLBACK_DISCOUNTS)[counts.clip(max=3)], not usable
