"""A model of word classes (Brown and others, 1992), to be mixed into a model of words.

It knows that `the` fits after `beneath` because it does after `under`. A back-off model cannot say
that in general, so the n-grams for which it matters most are given rows.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build import prune
from keyfst.lm_build.counts import Counts
from keyfst.lm_build.grams import extended, grams_of
from keyfst.lm_build.kneser_ney import Estimate, Vocabulary, estimate
from keyfst.lm_build.ngrams import UNKNOWN, Ngrams
from keyfst.lm_build.shelves import Shelves

LEAST_COUNT, MOST_WORDS = 3, 50_000  # Other tokens share one class for each binding type.
ROUNDS, MOVING_SHARE = 14, 0.6  # If all words moved at once, they would swap places for ever.
SHARE = 0.35  # Of the classes, in the mixture.
PRIOR_SHARE = 0.3  # What a word list's count is worth within a class.
SURPLUS = 2  # So many times the final n-grams are mixed, and then pruned again.
CHUNK, ASKED_AT_ONCE = 20_000, 500_000


def cluster(counts: Counts, vocabulary: Vocabulary, size: int, apart: Array) -> Array:
    """A class for each token, by what stands beside it.

    Binding types share no class, nor do the tokens that `apart` marks share one with others. The
    first tokens, such as <s>, are their own classes.
    """
    kinds = 2 * vocabulary.unknown + apart
    seen = counts.unigrams(len(kinds)).occurrences
    seen[: UNKNOWN + 1] = 0
    words = np.argsort(-seen, kind="stable")[: min((seen >= LEAST_COUNT).sum(), MOST_WORDS)]
    classes = UNKNOWN + 1 + np.unique(kinds, return_inverse=True)[1]
    classes[words[:size]] = classes.max() + 1 + np.arange(len(words[:size]))
    classes[: UNKNOWN + 1] = np.arange(UNKNOWN + 1)
    size = classes.max() + 1
    kind_of_class = np.full(size, -1)
    kind_of_class[classes[UNKNOWN + 1 :]] = kinds[UNKNOWN + 1 :]
    barred = kinds[words, None] != kind_of_class

    place = np.full(len(kinds), len(words))
    place[words] = np.arange(len(words))

    chance = np.random.default_rng(0)
    for _ in range(ROUNDS):
        pairs = np.full((size, size), 0.05)
        after, before = np.zeros((2, len(words) + 1, size), np.float32)
        for first, second, times in counts.bigrams():
            np.add.at(pairs.ravel(), classes[first] * size + classes[second], times.astype(float))
            np.add.at(after.ravel(), place[first] * size + classes[second], times)
            np.add.at(before.ravel(), place[second] * size + classes[first], times)
        pairs, after, before = pairs.astype(np.float32), after[:-1], before[:-1]
        fit = after @ np.log(pairs.T / pairs.sum(axis=1)) + before @ np.log(
            pairs / pairs.sum(axis=0)
        )
        fit[barred] = -np.inf
        moving = chance.random(len(words)) < MOVING_SHARE
        classes[words[moving]] = fit.argmax(axis=1)[moving]
    return np.unique(classes, return_inverse=True)[1].astype(np.int32)


class ClassModel:
    def __init__(
        self, classes: Array, counts: Counts, words: Estimate, vocabulary: Vocabulary
    ) -> None:
        """`classes` has one for each token, and `counts` are of classes."""
        self._classes, self._size, self._vocabulary = classes, classes.max() + 1, vocabulary
        mass = words.weights + PRIOR_SHARE * vocabulary.prior_counts + 1e-3
        self._member_costs = np.log(np.bincount(classes, mass)[classes] / mass)
        of_classes = Vocabulary.plain(self._size, UNKNOWN)
        of_classes.left_class[classes] = vocabulary.left_class
        of_classes.unknown[classes] = classes[vocabulary.unknown]
        # One for each order: Kneser-Ney's lower orders would suit only rare histories of classes.
        self._models = [
            estimate(counts.truncated(n), of_classes) for n in range(2, counts.order + 1)
        ]

    def mixed_into(self, words: Estimate, max_ngrams: int) -> Ngrams:
        """The mixture, with more rows than will remain once it is pruned to `max_ngrams`."""
        table, loss = words.dearest(SURPLUS * max_ngrams)
        least_gain = np.sort(loss)[-min(max_ngrams, len(loss))] / SURPLUS
        table.cost = words.costs_of(table)
        history, token = self._missing_rows(table, max(least_gain, 0.1 / len(words)))
        added = extended(grams_of(table, history, words.counts.order), token)
        table = table.with_rows(history, token, words.costs(added))
        by_words = table.cost
        table.cost = -np.log((1 - SHARE) * np.exp(-by_words) + SHARE * np.exp(-self._costs(table)))
        table.cost[table.unigrams] = by_words[table.unigrams]
        prune.recompute_backoffs(table)
        return table

    def _costs(self, table: Ngrams) -> Array:
        """What the model charges for each row of `table` above the unigrams."""
        of_classes = replace(table, token=self._classes[table.token])
        costs, order = self._member_costs[table.token], len(self._models) + 1
        for model, rows in zip(self._models, list(table.orders())[1:], strict=False):
            grams = grams_of(of_classes, np.arange(rows.start, rows.stop), order)
            costs[rows] += model.costs(grams)
        return costs

    def _missing_rows(self, table: Ngrams, least_gain: float) -> tuple[Array, Array]:
        """The histories and tokens of the bigrams and trigrams that `table` would gain by."""
        frequency, members = prune.frequencies(table), Shelves(self._classes, self._member_costs)
        context = np.zeros(len(table.token), np.int64)  # Each row's classes, as one number.
        found = []
        for rows, gains in zip(table.orders(), self._gains(table), strict=False):
            context[rows] = context[table.parent[rows]] * self._size
            context[rows] += self._classes[table.token[rows]]
            for start in range(rows.start, rows.stop, CHUNK):
                chunk = slice(start, min(start + CHUNK, rows.stop))
                worth = gains[context[chunk]] * (frequency[chunk, None] / least_gain)
                history, classes = np.nonzero(worth > 1)
                asked, tokens = members.cheaper(classes, np.log(worth[history, classes]))
                found.append((start + history[asked], tokens))
        histories, tokens = map(np.concatenate, zip(*found, strict=True))
        wanted = self._vocabulary.admits(table.token[histories], tokens)
        wanted &= table.find(histories, tokens) == 0
        return histories[wanted], tokens[wanted]

    def _gains(self, table: Ngrams) -> Iterator[Array]:
        """For histories of one class and of two: what each next class gains over backing off."""
        lower = np.bincount(self._classes, np.exp(-table.cost[table.unigrams]))[None]
        lower = lower.astype(np.float32)
        for length, model in enumerate(self._models[:2], 1):
            own = self._chances(model, length).reshape(-1, *lower.shape)
            ratio = 1 - SHARE + SHARE * own / lower.clip(min=1e-30)  # That of <s> is 0.
            yield (lower * (ratio * np.log(ratio) - ratio + 1)).reshape(-1, self._size)
            lower = own.reshape(-1, self._size)

    def _chances(self, model: Estimate, length: int) -> Array:
        """Of each class after each history of one class or two."""
        shape = [self._size] * (length + 1)
        # By the history's last class, so that each part needs few shards.
        every = np.indices(shape, np.int16).swapaxes(1, length).reshape(length + 1, -1).T
        parts = np.array_split(every, 1 + len(every) // ASKED_AT_ONCE)
        chances = np.concatenate([np.exp(-model.costs(part), dtype=np.float32) for part in parts])
        return chances.reshape(shape).swapaxes(0, length - 1)
