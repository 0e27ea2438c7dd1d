"""Adding to a finished model, in little more time than one pass over its table takes."""

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build.ngrams import Ngrams


def with_tokens(ngrams: Ngrams, costs: Array) -> Ngrams:
    """With further tokens after its last, which have these unigram costs."""
    size, end = ngrams.vocabulary_size, ngrams.unigrams.stop
    return Ngrams(
        np.insert(
            ngrams.parent + len(costs) * (ngrams.parent >= end), end, np.zeros(len(costs), int)
        ),
        np.insert(ngrams.token, end, size + np.arange(len(costs))),
        np.insert(ngrams.cost.astype(float), end, costs),
        np.insert(ngrams.backoff, end, np.zeros(len(costs))),
    )


def mixed_in(large: Ngrams, small: Ngrams, share: float) -> Ngrams:
    """The weighted mean of two models of one vocabulary, exact for each n-gram that either holds.

    The result's back-off weights are stale.
    """
    costs, table = large.costs_of(small), large
    rows_there = np.arange(len(small.parent))
    for rows in list(small.orders())[1:]:
        parents, tokens = rows_there[small.parent[rows]], small.token[rows]
        new = table.find(parents, tokens) == 0
        table = table.with_rows(parents[new], tokens[new], costs[rows][new])
        rows_there[rows] = table.find(parents, tokens)
    mean = (1 - share) * np.exp(-table.cost) + share * np.exp(-small.costs_of(table))
    return Ngrams(table.parent, table.token, -np.log(mean), table.backoff)
