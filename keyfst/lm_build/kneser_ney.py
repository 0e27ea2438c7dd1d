"""Interpolated modified Kneser-Ney (Chen and Goodman, 1998), aware of binding classes.

Occurrences may have weights. An n-gram then gives up the same share of its weight as it would of
its plain count, so the discounts still answer to how much was really seen.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from keyfst.arrays import Array, largest
from keyfst.lm_build import levels, progress, prune
from keyfst.lm_build.counts import Counts, tally
from keyfst.lm_build.grams import grams_of, table_of
from keyfst.lm_build.levels import Shard, Sums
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


def estimate(counts: Counts, vocabulary: Vocabulary, renormalize: bool = True) -> "Estimate":
    sums = counts.unigrams(len(vocabulary.left_class))
    discounts = [_discounts(found) for found in (tally(sums.adjusted), *counts.tallies())]
    freed = _freed(sums, discounts[0])
    mass = vocabulary.prior_counts + sums.adjusted_weight - freed
    # What is taken from rare units goes to unseen ones of their type, as Good-Turing would have it.
    mass += np.bincount(vocabulary.unknown, freed, len(mass))
    mass[BEGIN] = 0
    class_mass = np.bincount(vocabulary.left_class, mass)
    unigrams = mass / (class_mass[vocabulary.left_class] if renormalize else mass.sum())
    unigrams[BEGIN] = np.exp(-NEVER)
    return Estimate(
        counts,
        _Smoothing(unigrams, discounts[1:]),
        (-np.log(class_mass.clip(min=1e-30) / mass.sum())).tolist(),
        any(table is FALLBACK_DISCOUNTS for table in discounts),
        sums.weight,
    )


@dataclass
class Estimate:
    """An unpruned model. It is worked out from the counts, a shard at a time, when it is asked."""

    counts: Counts
    smoothing: "_Smoothing"
    corrections: list[float]  # For each left class, minus the log of its share of the unigrams.
    used_fallback: bool  # The corpus was too small to estimate the discounts from.
    weights: Array  # For each token, of its occurrences.

    def __len__(self) -> int:
        return len(self.weights) + len(self.counts)

    @cached_property
    def ngrams(self) -> Ngrams:
        """The whole model, for one that is known to fit in memory."""
        return self.pruned(len(self))

    def pruned(self, max_ngrams: int) -> Ngrams:
        ngrams, _ = self.dearest(max_ngrams)
        ngrams.cost = self.costs_of(ngrams)
        prune.recompute_backoffs(ngrams)
        return ngrams

    def dearest(self, max_ngrams: int) -> tuple[Ngrams, Array]:
        """A table without costs, of the n-grams that `prune` speaks of; and the loss of each."""
        size, workspace = len(self.weights), self.counts.workspace
        best = _Best(max(max_ngrams - size, 0), self.counts.order)
        work = partial(self.smoothing.losses, total=self.weights.sum())
        found = workspace.share_out(work, ((*each, best.least) for each in self.counts.shards()))
        for each in workspace.progress.track(progress.PRUNE, found, self.counts.shard_count):
            best.add(*each)
        grams, losses = best.take()
        table, rows = table_of(grams, size)
        loss = np.full(len(table.token), -np.inf, np.float32)
        loss[: size + 1], loss[rows] = np.inf, losses
        keep = prune.dearest(table, prune.with_dependants(table, loss), max_ngrams)
        return table.select(keep), loss[keep]

    def costs(self, grams: Array) -> Array:
        """The cost of each n-gram's last token, backing off as needed."""
        chances = self.smoothing.unigrams[grams[:, -1]]
        self.counts.ask(grams, self.smoothing.chances, chances)
        return -np.log(chances)

    def costs_of(self, table: Ngrams) -> Array:
        """What this model charges for each row of `table`."""
        grams = grams_of(table, np.arange(1, len(table.token)), self.counts.order)
        return np.append(0, self.costs(grams))


class _Smoothed(NamedTuple):
    """One level's probabilities."""

    own: Array  # For each n-gram.
    lower: Array  # That of its suffix.
    backoff: Array  # For each history.


@dataclass
class _Smoothing:
    """All that a shard needs to know of the others."""

    unigrams: Array
    discounts: Sequence[Array]  # For each order from 2.

    def _smoothed(self, shard: Shard) -> Iterator[_Smoothed]:
        own = self.unigrams
        for level, discounts in zip(shard, self.discounts, strict=True):
            history, weight = level.history.astype(np.intp), level.sums.adjusted_weight
            freed, lower = _freed(level.sums, discounts), own.take(level.suffix)
            totals = np.bincount(history, weight)
            backoff = np.bincount(history, freed) / totals
            own = (weight - freed) / totals.take(history) + backoff.take(history) * lower
            yield _Smoothed(own, lower, backoff)

    def chances(self, shard: Shard, grams: Array) -> Array:
        chances = self.unigrams[grams[:, -1]]
        for (histories, ngrams), level in zip(
            levels.matches(shard, grams), self._smoothed(shard), strict=False
        ):
            chances[histories.asked] *= level.backoff[histories.rows]
            chances[ngrams.asked] = level.own[ngrams.rows]
        return chances

    def losses(self, work: tuple[Shard, bool, float], total: float) -> tuple[Array, Array]:
        """The n-grams of a shard whose loss is over a least one, with their losses."""
        shard, with_bigrams, least = work
        grams, losses = [], []
        for length, (own, lower, _) in enumerate(self._smoothed(shard), 1):
            level = shard[length - 1]
            history = level.history.astype(np.intp)
            frequency = np.bincount(history, level.sums.weight) / total
            loss = frequency.take(history) * prune.divergence(history, own, lower)
            loss = loss.astype(np.float32)
            rows = np.flatnonzero((loss > least) & (with_bigrams or length > 1))
            grams.append(levels.spelled(shard[:length], rows, len(shard) + 1))
            losses.append(loss.take(rows))
        return np.concatenate(grams), np.concatenate(losses)


class _Best:
    """The n-grams with the greatest losses so far; of equal ones, the first."""

    def __init__(self, size: int, order: int) -> None:
        self._size, self._held = size, 0
        self._grams, self._losses = [np.zeros((0, order), np.int32)], [np.zeros(0, np.float32)]
        self.least = -np.inf if size else np.inf  # What another has to exceed.

    def add(self, grams: Array, losses: Array) -> None:
        self._grams.append(grams)
        self._losses.append(losses)
        self._held += len(losses)
        if self._held > 1.5 * self._size:
            grams, losses = self.take()
            self.least = losses.min()
            self.add(grams, losses)

    def take(self) -> tuple[Array, Array]:
        losses, grams = np.concatenate(self._losses), np.concatenate(self._grams)
        self._grams, self._losses, self._held = [], [], 0
        keep = largest(losses, self._size)
        return grams.compress(keep, axis=0), losses.compress(keep)


def _discounts(tallied: Array) -> Array:
    """For counts of 0, 1, 2 and more, from how many n-grams have each count."""
    seen, ceiling = tallied[1:5], np.arange(1, 4)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = seen[0] / (seen[0] + 2 * seen[1])
        found = ceiling - (ceiling + 1) * ratio * seen[1:] / seen[:-1]
    usable = np.all((found > 0) & (found < ceiling))
    return np.concatenate([[0], found]) if usable else FALLBACK_DISCOUNTS


def _freed(sums: Sums, discounts: Array) -> Array:
    """What each weight gives up."""
    discount = discounts.take(sums.adjusted.astype(np.intp), mode="clip")
    return discount * sums.adjusted_weight / np.maximum(sums.adjusted, 1)
