"""Each token of a text with those before it, dealt out into shards.

All that Kneser-Ney needs to know of an n-gram lies with the n-grams that have the same last but one
token: its suffixes, its predecessors, and the rest of its history's followers. So that token
chooses the shard, and each shard is counted and estimated on its own.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from keyfst.arrays import Array, offsets
from keyfst.lm_build.grams import NONE
from keyfst.lm_build.ngrams import BEGIN, END

SHARD_TOKENS = 1 << 17  # So few that the arrays stay in the processor's cache.
MOST_SHARDS = 2048  # Roughly. For a text that would need more, they grow.
OPTIONAL_SHARE = 0.25  # How often a comma is typed, for each time that it is left out.


class Text(NamedTuple):
    """Whole sentences: tokens, with </s> after each, and a weight for each token."""

    tokens: Array
    weights: Array

    @classmethod
    def plain(cls, tokens: Array) -> "Text":
        return cls(tokens, np.ones(len(tokens), np.float32))

    def parts(self) -> Iterator["Text"]:
        ends = np.flatnonzero(self.tokens == END) + 1
        cuts = ends[:-1][np.diff(ends // (2 * SHARD_TOKENS)) > 0]
        tokens, weights = self.tokens.astype(np.int32), self.weights.astype(np.float32)
        return map(Text, np.split(tokens, cuts), np.split(weights, cuts))


class Plan:
    """Which shard holds what.

    A band is a run of tokens with one shard, or a common token with several. There the token before
    it chooses among them, and only the bigrams have to be added up.
    """

    def __init__(self, seen: Array) -> None:
        """`seen` has the count of each token."""
        seen = seen.copy()
        seen[BEGIN], seen[END] = seen[END], 0  # As histories.
        self.shard_size = max(SHARD_TOKENS, int(seen.sum()) // MOST_SHARDS)
        splits = (seen // self.shard_size).clip(min=1)
        splits[BEGIN] = 1  # Nothing stands before it.
        opens = np.diff(offsets(seen)[:-1] // self.shard_size, prepend=-1) > 0
        opens |= splits > 1  # The token after such a one opens a band anyway.
        starts = offsets(splits[opens]).tolist()
        self.bands = list(map(range, starts, starts[1:]))
        self.shard_count = starts[-1]
        self._first = np.array(starts, np.uint16)[np.cumsum(opens) - 1]
        self._splits = splits.astype(np.int32)

    def shards(self, grams: Array, rows: Array | slice = slice(None)) -> Array:
        last = grams[:, -2][rows]
        shards = self._first.take(last, mode="clip")
        if grams.shape[1] > 2:
            splits = self._splits.take(last, mode="clip")
            shards += (grams[:, -3][rows] % splits).astype(np.uint16)
        return shards

    def arrange(self, shards: Array) -> tuple[Array, list[int]]:
        """The order that puts these shards' items together, and where each shard starts in it."""
        sizes = np.bincount(shards, minlength=self.shard_count)
        return np.argsort(shards, kind="stable"), offsets(sizes).tolist()


def window_type(order: int) -> np.dtype[np.void]:
    return np.dtype([("gram", np.int32, order), ("weight", np.float32)])


def deal(text: Text, order: int, optional: Array, plan: Plan) -> tuple[Array, list[int]]:
    """The text's windows by shard, and where each shard starts.

    The text counts without its `optional` tokens, and the windows that hold one are added.
    """
    is_optional = optional.take(text.tokens)
    tokens, weights = _padded(Text(*(column[~is_optional] for column in text)), order)
    wanted = tokens > BEGIN
    if is_optional.any():
        marked, marked_weights = _padded(text, order)
        near = np.append(optional, False).take(marked)
        for _ in range(order - 1):
            near[1:] = near[1:] | near[:-1]
        tokens = np.concatenate([tokens, marked])
        weights = np.concatenate([weights, OPTIONAL_SHARE * marked_weights])
        wanted = np.concatenate([wanted, near & (marked > BEGIN)])
    grams, starts = sliding_window_view(tokens, order), np.flatnonzero(wanted[order - 1 :])
    by_shard, bounds = plan.arrange(plan.shards(grams, starts))
    starts = starts.take(by_shard)
    windows = np.empty(len(starts), window_type(order))
    for column in range(order):
        windows["gram"][:, column] = tokens[column:].take(starts)
    windows["weight"] = weights[order - 1 :].take(starts)
    return windows, bounds


def _padded(text: Text, order: int) -> Text:
    """With so much before each sentence that no window reaches into the last."""
    opens = np.roll(text.tokens, 1) == END
    places = np.cumsum(1 + (order - 1) * opens) - 1
    tokens = np.full(places[-1] + 1, NONE, np.int32)
    weights = np.zeros(len(tokens), np.float32)
    tokens[places], weights[places], tokens[places[opens] - 1] = text.tokens, text.weights, BEGIN
    return Text(tokens, weights)
