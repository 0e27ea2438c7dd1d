"""Counting n-grams of any order, each occurrence with a weight."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from keyfst.arrays import Array, run_starts
from keyfst.lm_build.ngrams import BEGIN, END

TOKEN_BITS = 32
OPTIONAL_SHARE = 0.25  # How often a comma is typed, for each time that it is left out.


@dataclass
class Level:
    """The distinct n-grams of one order, sorted. History and suffix are rows of the order below."""

    keys: Array  # The history above the last token.
    suffix: Array
    count: Array
    weight: Array  # Of all occurrences together.

    @property
    def history(self) -> Array:
        return (self.keys >> TOKEN_BITS).astype(np.int32)

    @property
    def token(self) -> Array:
        return self.keys.astype(np.int32)


Counts = list[Level]  # From the unigrams up.


def count(sentences: Array, order: int, weights: Array | None = None) -> Counts:
    """Count whole sentences: tokens, with </s> after each. `weights` has one for each token."""
    starts = np.flatnonzero(np.roll(sentences, 1) == END)
    tokens = np.insert(sentences, starts, BEGIN)
    weights = np.ones(len(tokens)) if weights is None else np.insert(weights, starts, 0)
    return _count_runs(tokens, tokens == BEGIN, order, weights)


def count_with_optional(sentences: Array, order: int, weights: Array, optional: Array) -> Counts:
    """Count sentences without their `optional` tokens, and add the n-grams that hold one."""
    is_optional = optional[sentences]
    plain = count(sentences[~is_optional], order, weights[~is_optional])
    if not is_optional.any():
        return plain
    sentence = np.cumsum(np.roll(sentences, 1) == END)
    wanted = np.bincount(sentence, is_optional)[sentence] > 0
    marked = count(sentences[wanted], order, OPTIONAL_SHARE * weights[wanted])
    holds_one = np.zeros(1, bool)
    for level in marked:
        holds_one = holds_one[level.history] | optional[level.token]
        level.count *= holds_one
        level.weight *= holds_one
    return merge([plain, marked])


def count_pairs(pairs: Sequence[tuple[int, int]], order: int) -> Counts:
    """Count pairs of tokens as if each were seen after something new."""
    tokens = np.array(pairs, np.int32).reshape(-1)
    return _count_runs(tokens, np.arange(len(tokens)) % 2 == 0, order, np.ones(len(tokens)))


def _count_runs(tokens: Array, opens_run: Array, order: int, weights: Array) -> Counts:
    levels = []
    ends = np.arange(len(tokens))
    history = ending = np.zeros(len(tokens), np.int32)  # `ending`: the n-gram that ends at a token.
    for _ in range(order):
        keys = _keys(history, tokens[ends])
        level, rows = _distinct(keys, np.argsort(keys), ending[ends], None, weights[ends])
        levels.append(level)
        ending = np.full(len(tokens), -1, np.int32)
        ending[ends] = rows
        ends = np.flatnonzero((np.roll(ending, 1) >= 0) & ~opens_run)
        history = ending[ends - 1]
    return levels


def merge(parts: Iterable[Counts]) -> Counts:
    """Add up at least one part, holding little more than the distinct n-grams at any time."""
    held: list[Counts] = []
    for part in parts:
        held.append(part)
        sizes = [sum(len(level.keys) for level in counts) for counts in held]
        if sum(sizes) > 4 * sizes[0]:
            held = [_merged(held)]
    return _merged(held)


def _merged(parts: list[Counts]) -> Counts:
    """Empties the parts as it goes."""
    levels = []
    new_rows = [np.zeros(1, np.int32)] * len(parts)
    while parts[0]:
        olds = [part.pop(0) for part in parts]
        renumbered = list(zip(olds, new_rows, strict=True))
        keys = np.concatenate([_keys(new[old.history], old.token) for old, new in renumbered])
        level, rows = _distinct(
            keys,
            np.argsort(keys, kind="stable"),  # This sort merges runs that are already in order.
            np.concatenate([new[old.suffix] for old, new in renumbered]),
            np.concatenate([old.count for old in olds]),
            np.concatenate([old.weight for old in olds]),
        )
        levels.append(level)
        new_rows = np.split(rows, np.cumsum([len(old.keys) for old in olds[:-1]], dtype=int))
    return levels


def _keys(history: Array, tokens: Array) -> Array:
    return history.astype(np.int64) << TOKEN_BITS | tokens


def _distinct(
    keys: Array, order: Array, suffix: Array, counts: Array | None, weights: Array
) -> tuple[Level, Array]:
    """The distinct keys with their sums, and the row that each key went to."""
    starts = run_starts(keys[order])
    rows = np.empty(len(keys), np.int32)
    rows[order] = np.repeat(
        np.arange(len(starts), dtype=np.int32), np.diff(starts, append=len(keys))
    )
    firsts = order[starts]
    total = np.bincount(rows, counts).astype(np.uint32)
    weight = np.bincount(rows, weights).astype(np.float32)
    return Level(keys[firsts], suffix[firsts], total, weight), rows
