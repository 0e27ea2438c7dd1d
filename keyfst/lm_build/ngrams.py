"""A back-off n-gram model as one table."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from keyfst.arrays import Array

BEGIN, END, UNKNOWN = range(3)  # The tokens that open every vocabulary.
NEVER = 99 * np.log(10)  # The cost of <s>, as ARPA files write it.


@dataclass
class Ngrams:
    """Row 0 is the empty history and row t + 1 the unigram of token t.

    Every row extends its `parent` by its `token`, and rows are sorted by that pair, so shorter
    n-grams come first. Costs are in nats.
    """

    parent: Array
    token: Array
    cost: Array
    backoff: Array

    @cached_property
    def vocabulary_size(self) -> int:
        return int(np.searchsorted(self.parent, 1)) - 1

    @property
    def unigrams(self) -> slice:
        return slice(1, self.vocabulary_size + 1)

    def orders(self) -> Iterator[slice]:
        """The rows of the unigrams, of the bigrams, and so on."""
        start = 1
        while start < len(self.parent):
            end = int(np.searchsorted(self.parent, start))
            yield slice(start, end)
            start = end

    @cached_property
    def _keys(self) -> Array:
        keys = self.parent.astype(np.int64) * self.vocabulary_size + self.token
        keys[0] = -1
        return keys

    @cached_property
    def suffix(self) -> Array:
        """For each row, the row that it backs off to: its longest proper suffix in the table."""
        suffix = np.zeros(len(self.parent), np.int32)
        for rows in list(self.orders())[1:]:
            suffix[rows] = self._follow(suffix[self.parent[rows]], self.token[rows], suffix)[1]
        return suffix

    def find(self, histories: Array, tokens: Array) -> Array:
        """The rows that extend these rows by these tokens; 0 where there is none."""
        keys = histories.astype(np.int64) * self.vocabulary_size + tokens
        order = np.argsort(keys)  # Searching in order is several times faster.
        rows = np.empty(len(keys), np.int64)
        rows[order] = np.searchsorted(self._keys, keys[order]).clip(max=len(self._keys) - 1)
        return np.where(self._keys[rows] == keys, rows, 0)

    def score(self, histories: Array, tokens: Array) -> Array:
        """The cost of each token after each row, backing off as needed."""
        return self.follow(histories, tokens)[0]

    def follow(self, histories: Array, tokens: Array) -> tuple[Array, Array]:
        """Those costs, and the rows that gave them."""
        return self._follow(histories, tokens, self.suffix)

    def costs_of(self, table: "Ngrams") -> Array:
        """What this model charges for each row of `table`."""
        costs, states = np.zeros(len(table.parent)), np.zeros(len(table.parent), np.int64)
        for rows in table.orders():
            costs[rows], states[rows] = self.follow(states[table.parent[rows]], table.token[rows])
        return costs

    def text_costs(self, sentences: Array) -> Array:
        """The cost of each token of whole sentences, which have </s> after each."""
        opens = np.roll(sentences, 1) == END
        histories = exact = np.where(opens, BEGIN, np.roll(sentences, 1)) + 1
        for _ in list(self.orders())[2:]:
            exact = np.roll(np.where(exact > 0, self.find(exact, sentences), 0), 1) * ~opens
            histories = np.where(exact > 0, exact, histories)
        return self.score(histories, sentences)

    def _follow(self, histories: Array, tokens: Array, suffix: Array) -> tuple[Array, Array]:
        histories, costs, rows = histories.copy(), np.zeros(len(tokens)), tokens + 1
        waiting = np.flatnonzero(histories)
        while len(waiting):
            found = self.find(histories[waiting], tokens[waiting])
            rows[waiting[found > 0]] = found[found > 0]
            waiting = waiting[found == 0]
            costs[waiting] += self.backoff[histories[waiting]]
            histories[waiting] = suffix[histories[waiting]]
            waiting = waiting[histories[waiting] > 0]
        return costs + self.cost[rows], rows

    def states(self) -> tuple[Array, Array]:
        """The rows that are states of G, and for each row the state that it leads to."""
        is_state = self.backoff != 0
        is_state[self.parent] = True
        is_state[BEGIN + 1] = True
        following = np.cumsum(is_state, dtype=np.int32) - 1
        for rows in self.orders():
            following[rows] = np.where(
                is_state[rows], following[rows], following[self.suffix[rows]]
            )
        return np.flatnonzero(is_state), following

    def select(self, keep: Array) -> "Ngrams":
        """Only the rows marked in `keep`, which include their parents."""
        renumbered = np.cumsum(keep, dtype=np.int32) - 1
        return Ngrams(
            renumbered[self.parent[keep]], self.token[keep], self.cost[keep], self.backoff[keep]
        )

    def with_rows(self, parents: Array, tokens: Array, costs: Array) -> "Ngrams":
        """With further n-grams, each of which extends a row that is there."""
        keys = parents.astype(np.int64) * self.vocabulary_size + tokens
        order = np.argsort(keys)
        places = np.searchsorted(self._keys, keys[order])
        parent = np.insert(self.parent, places, parents[order])
        parent += np.searchsorted(places, parent, "right").astype(np.int32)
        return Ngrams(
            parent,
            np.insert(self.token, places, tokens[order]),
            np.insert(self.cost, places, costs[order]),
            np.insert(self.backoff, places, 0),
        )
