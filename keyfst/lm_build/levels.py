"""The n-grams of one shard, counted. It is a list of levels, from the bigrams up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from keyfst.arrays import Array, distinct_pairs
from keyfst.lm_build.grams import NONE


class Sums(NamedTuple):
    """For each n-gram: how often it occurs, and the weight of those occurrences.

    In Kneser-Ney's adjusted count, each distinct predecessor counts once. An occurrence that has
    none, such as one from <s> or one of the top order, counts in full.
    """

    occurrences: Array
    weight: Array
    adjusted: Array
    adjusted_weight: Array

    def added_up(self, rows: Array, size: int) -> "Sums":
        return Sums(*(np.bincount(rows, column, size).astype(np.float32) for column in self))

    def unadjusted(self) -> "Sums":
        return Sums(self.occurrences, self.weight, self.occurrences, self.weight)


@dataclass
class Level:
    """The n-grams of one order, sorted by history and token.

    A history is its `earliest` token before a `shorter` history, which is one of the level below.
    """

    shorter: Array  # For each history.
    earliest: Array
    history: Array  # For each n-gram.
    token: Array
    suffix: Array  # A row of the level below; for a bigram, its token.
    sums: Sums


Shard = list[Level]


class Windows(NamedTuple):
    grams: Array
    occurrences: Array
    weight: Array

    def distinct(self) -> "Windows":
        rows = np.zeros(len(self.grams), np.int64)
        for column in self.grams.T:
            _, last, rows = distinct_pairs(rows, column - NONE)
        grams = np.empty((len(last), self.grams.shape[1]), np.int32)
        grams[rows] = self.grams
        return Windows(grams, *(np.bincount(rows, c).astype(np.float32) for c in self[1:]))


def count_shard(windows: Windows, optional: Array) -> Shard:
    """Find the histories from the shortest up, then add up the n-grams from the longest down."""
    histories, entering = _histories(windows.grams)
    levels: Shard = []
    while histories:
        (shorter, earliest), (rows, history) = histories.pop(), entering.pop()
        tokens, own = windows.grams[:, -1].take(rows), [sums.take(rows) for sums in windows[1:]]
        if levels:
            longer = levels[0]
            history = np.concatenate([longer.shorter.take(longer.history), history])
            history, tokens, found = distinct_pairs(history, np.concatenate([longer.token, tokens]))
            longer.suffix = found[: len(longer.token)].astype(np.int32)
            handed = handed_down(longer, [*histories, (shorter, earliest)], optional)
            sums = Sums(*map(np.concatenate, zip(handed, own * 2, strict=True)))
            sums = sums.added_up(found, len(tokens))
        else:
            history, tokens, found = distinct_pairs(history, tokens)
            sums = Sums(*[np.bincount(found, column).astype(np.float32) for column in own] * 2)
        levels.insert(0, Level(shorter, earliest, history, tokens, tokens, sums))
    return levels


def _histories(grams: Array) -> tuple[list[tuple[Array, Array]], list[tuple[Array, Array]]]:
    """For each length from 1: the distinct histories; and the windows that have no longer one,
    each with its own."""
    histories, entering = [], []
    going, history = np.arange(len(grams)), np.zeros(len(grams), np.int64)
    for column in grams.T[-2::-1]:
        tokens = column.take(going)
        ends = tokens == NONE
        entering.append((going.compress(ends), history.compress(ends)))
        if ends.any():
            going, history, tokens = (each.compress(~ends) for each in (going, history, tokens))
        shorter, earliest, history = distinct_pairs(history, tokens)
        histories.append((shorter, earliest))
    return histories, [*entering[1:], (going, history)]


def handed_down(level: Level, below: Sequence[tuple[Array, Array]], optional: Array) -> Sums:
    """What each n-gram adds to the sums of its suffix. `below` are the shorter histories.

    What follows an optional token was also counted without it, so it does not occur again.
    """
    holds_one = np.zeros(1, bool)
    for shorter, earliest in below:
        holds_one = holds_one.take(shorter) | optional.take(earliest)
    only_first = optional.take(level.earliest) & ~holds_one.take(level.shorter)
    is_new = ~only_first.take(level.history) | optional.take(level.token)
    occurrences, weight, _, _ = level.sums
    return Sums(occurrences * is_new, weight * is_new, np.ones_like(weight), weight / occurrences)


def merged_bigrams(*parts: Level) -> Level:
    """The bigrams of one token's shards."""
    tokens, rows = np.unique(np.concatenate([part.token for part in parts]), return_inverse=True)
    sums = Sums(*map(np.concatenate, zip(*(part.sums for part in parts), strict=True)))
    first = max(parts, key=lambda part: len(part.earliest))
    history = np.zeros(len(tokens), np.int32)
    return replace(
        first, history=history, token=tokens, suffix=tokens, sums=sums.added_up(rows, len(tokens))
    )


def spelled(levels: Shard, rows: Array, order: int) -> Array:
    """The tokens of some rows of the last level."""
    grams = np.full((len(rows), order), NONE, np.int32)
    grams[:, -1], history = levels[-1].token.take(rows), levels[-1].history.take(rows)
    for column, level in enumerate(reversed(levels), order - 1 - len(levels)):
        grams[:, column], history = level.earliest.take(history), level.shorter.take(history)
    return grams


class Match(NamedTuple):
    """Of the n-grams that are asked for, those whose ends are in a level; and their rows there."""

    asked: Array
    rows: Array


def matches(shard: Shard, grams: Array) -> Iterator[tuple[Match, Match]]:
    """For each level: where the histories' ends are found, and where they have the token too."""
    asked, history = np.arange(len(grams)), np.zeros(len(grams), np.int64)
    for level, column in zip(shard, grams.T[-2::-1], strict=False):
        found, history = _find(level.shorter, level.earliest, history, column.take(asked))
        asked = asked.take(found)
        found, rows = _find(level.history, level.token, history, grams[:, -1].take(asked))
        yield Match(asked, history), Match(asked.take(found), rows)


def _find(rows: Array, tokens: Array, wanted_rows: Array, wanted_tokens: Array) -> Match:
    if not len(rows) or not len(wanted_rows):
        return Match(*np.zeros((2, 0), np.int64))
    keys, wanted = rows.astype(np.int64) << 32 | tokens, wanted_rows << 32 | wanted_tokens
    places = np.searchsorted(keys, wanted)
    found = np.flatnonzero(keys.take(places, mode="clip") == wanted)
    return Match(found, places.take(found))
