"""N-grams as a matrix of tokens: a row for each, with NONE before those that are shorter."""

import numpy as np

from keyfst.arrays import Array, distinct_pairs
from keyfst.lm_build.ngrams import Ngrams

NONE = -1


def grams_of(table: Ngrams, rows: Array, order: int) -> Array:
    grams = np.empty((len(rows), order), np.int32)
    for column in reversed(range(order)):
        grams[:, column] = np.where(rows > 0, table.token[rows], NONE)
        rows = table.parent[rows]
    return grams


def extended(grams: Array, tokens: Array) -> Array:
    """Each with a further token. None of them may fill its row."""
    return np.column_stack([grams[:, 1:], tokens.astype(np.int32)])


def table_of(grams: Array, vocabulary_size: int) -> tuple[Ngrams, Array]:
    """A table without costs, of all unigrams and these n-grams with their prefixes; their rows."""
    order, flat = grams.shape[1], grams.reshape(-1)
    lengths = (grams != NONE).sum(axis=1, dtype=np.int8)
    starts = np.arange(1, len(grams) + 1) * order - lengths
    rows = flat[starts] + 1
    parents = [np.zeros(vocabulary_size + 1, np.int32)]
    tokens = [np.arange(-1, vocabulary_size, dtype=np.int32).clip(min=0)]
    for length in range(1, order):
        longer = np.flatnonzero(lengths > length)
        parent, token, found = distinct_pairs(rows[longer], flat[starts[longer] + length])
        rows[longer] = found + sum(map(len, parents))
        parents.append(parent)
        tokens.append(token)
    costs, backoffs = np.zeros((2, sum(map(len, parents))))
    return Ngrams(np.concatenate(parents), np.concatenate(tokens), costs, backoffs), rows
