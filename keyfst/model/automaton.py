"""From stored n-grams to the automaton of native/model/ngram.h, a few histories at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from keyfst._native import SCRAMBLE
from keyfst.arrays import Array, offsets, owners_of, ranges
from keyfst.lm_build.ngrams import BEGIN
from keyfst.model.stored import StoredNgrams, tokens_by_steps
from keyfst.model.tables import BLOCK_ROWS, streamed_table, table

ARCS_PER_GAP = 11  # More gaps would shorten a lookup's scan, and fit the cache less well.


def automaton(stored: StoredNgrams) -> Iterator[Iterable[Array]]:
    """The sections: costs, unigrams, arcs and histories. Each is read before the next is made."""
    # Arcs are the most, so their costs get the lowest numbers.
    books = [costs.distinct() for costs in (stored.costs, stored.backoffs, stored.unigram_costs)]
    first_backoff, first_unigram, no_cost = offsets(np.array([*map(len, books)]))[1:].tolist()
    yield [*books, np.zeros(1, np.float32)]

    children, backoffs = stored.counts(), stored.backoffs.numbers()
    is_state = children > 0
    has_backoff = np.ones_like(is_state) if len(backoffs) == len(children) else is_state.copy()
    is_state[has_backoff] |= books[1][backoffs] != 0
    is_state[BEGIN + 1] = True
    sizes = children[is_state]
    del children
    backoff = np.full(len(sizes) + 1, no_cost, np.int32)
    backoff[:-1][has_backoff[is_state]] = backoffs[is_state[has_backoff]]
    backoff[:-1][has_backoff[is_state]] += first_backoff
    del has_backoff, backoffs

    states = _States(is_state, sizes)
    yield table(stored.unigram_costs.numbers() + np.uint32(first_unigram), states.unigrams)
    slots = sizes + sizes // ARCS_PER_GAP
    slots[0] = 0
    limits = len(states.unigrams), len(books[0]), len(sizes)
    yield streamed_table(int(slots.sum()), limits, _arcs(stored, states, slots))
    yield table(offsets(slots), backoff, states.shorter)


class _States:
    """The n-grams that are histories. They are numbered as their parents' arcs are read."""

    def __init__(self, is_state: Array, sizes: Array) -> None:
        self.sizes, self._size = sizes, int(sizes[0])
        is_unigram_state, self._is_state = np.split(is_state[1:], [self._size])
        self.unigrams = np.cumsum(is_unigram_state, dtype=np.int32) * is_unigram_state
        self.count = 1 + int(is_unigram_state.sum())
        self.shorter = np.zeros(len(sizes) + 1, np.int32)
        self._keys = np.zeros(len(sizes), np.int64)  # Each state's parent and token, in order.

    def add(self, rows: slice, histories: Array, tokens: Array) -> Array:
        """Take in the next arcs, and return the states that they lead to."""
        new = np.flatnonzero(self._is_state[rows])
        numbers = self.count + np.arange(len(new))
        self._keys[numbers] = histories[new] * self._size + tokens[new]
        self.count += len(new)
        following = self._following(self.shorter[histories], tokens)
        self.shorter[numbers], following[new] = following[new], numbers
        return following

    def _following(self, histories: Array, tokens: Array) -> Array:
        """The longest end of each history and its token that is a state."""
        following, waiting = self.unigrams[tokens], np.flatnonzero(histories)
        while len(waiting):
            keys = histories[waiting].astype(np.int64) * self._size + tokens[waiting]
            places = np.searchsorted(self._keys[: self.count - 1], keys)
            found = self._keys[places] == keys
            following[waiting[found]] = places[found]
            histories[waiting] = self.shorter[histories[waiting]]
            waiting = waiting[~found & (histories[waiting] > 0)]
        return following


def _arcs(stored: StoredNgrams, states: _States, slots: Array) -> Iterator[list[Array]]:
    steps, costs, by_rank = stored.rank_steps.unpack(), stored.costs.numbers(), stored.by_rank()
    first_arcs, first = offsets(states.sizes) - states.sizes[0], 1
    while first < len(slots):
        if first == states.count:
            raise ValueError("an n-gram extends itself")
        last = min(int(np.searchsorted(first_arcs, first_arcs[first] + BLOCK_ROWS)), states.count)
        rows, sizes = slice(first_arcs[first], first_arcs[last]), states.sizes[first:last]
        tokens = tokens_by_steps(steps[rows], sizes, by_rank)
        following = states.add(rows, first + owners_of(sizes), tokens)
        order = _spread(tokens, sizes, slots[first:last])
        yield [tokens[order], costs[rows][order], following[order]]
        first = last


def _spread(tokens: Array, sizes: Array, slots: Array) -> Array:
    """The arc for each slot. Each lies as near to where a lookup lands as their order allows."""
    owners = owners_of(sizes)
    scrambled = tokens.astype(np.uint32) * np.uint32(SCRAMBLE)
    order = np.argsort(owners << 32 | scrambled)
    homes = scrambled[order].astype(np.int64) * slots[owners] >> 32
    gaps = slots - sizes
    wanted = (homes - ranges(np.zeros_like(sizes), sizes)).clip(0, gaps[owners])
    wanted += offsets(gaps)[owners]
    # The number of gaps before an arc can only grow. Crowds move half forward and half back.
    granted = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) // 2
    arcs, filled = np.zeros(slots.sum(), np.int64), sizes > 0
    arcs[offsets(slots)[:-1][filled]] = offsets(sizes)[:-1][filled]
    arcs[np.arange(len(order)) + granted] = np.arange(len(order))
    return order[np.maximum.accumulate(arcs)]
