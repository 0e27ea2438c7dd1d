"""Sorting words into classes by their neighbours, so that a rare word borrows from its like.

Unlike in `lm_build.word_classes`, a word has a class for each side, and one that never occurs is
placed by its part of speech.
"""

import numpy as np

from keyfst._native import CLASSES
from keyfst.arrays import Array

ROUNDS = 6
KIND_WEIGHT = 8.0  # A word is taken to have so many more neighbours, which are those of its kind.
SMOOTHING = 5.0  # So many pairs, as chance would have them, are added to each pair of classes.


def word_classes(
    firsts: Array, seconds: Array, counts: Array, kinds: Array
) -> tuple[Array, Array, Array]:
    """Each token's class as the first of a pair and as the second, and the cost of each pair.

    The costs are in nats, against chance. `kinds` numbers the tokens' parts of speech, which are
    all that is known of those that never occur.
    """
    frequent = np.argsort(-np.bincount(firsts, counts, len(kinds)), kind="stable")[: CLASSES // 2]
    leading = kinds % (CLASSES // 2)
    leading[frequent] = CLASSES // 2 + np.arange(len(frequent))
    following = leading
    for _ in range(ROUNDS):
        leading = _regrouped(leading, firsts, following[seconds], counts, kinds)
        following = _regrouped(following, seconds, leading[firsts], counts, kinds)
    together = _table(leading[firsts], following[seconds], counts, CLASSES)
    chance = np.outer(together.sum(axis=1), together.sum(axis=0)) / together.sum()
    return leading, following, np.log((chance + SMOOTHING) / (together + SMOOTHING))


def _regrouped(
    classes: Array, words: Array, neighbours: Array, counts: Array, kinds: Array
) -> Array:
    """Move each word to the class that best predicts its neighbours' classes."""
    seen, rows = np.unique(words, return_inverse=True)
    by_word = _table(rows, neighbours, counts, len(seen))
    by_class = _table(classes[words], neighbours, counts, CLASSES) + 0.01
    scores = np.log(by_class / by_class.sum(axis=1, keepdims=True)).T
    # Every word has the same say in its kind, since it is the rare ones that will rely on it.
    shares = counts / by_word.sum(axis=1)[rows]
    by_kind = _table(kinds[words], neighbours, shares, kinds.max() + 1) + 1e-6
    of_kind = KIND_WEIGHT * (by_kind / by_kind.sum(axis=1, keepdims=True)) @ scores
    moved = of_kind.argmax(axis=1)[kinds]
    moved[seen] = (by_word @ scores + of_kind[kinds[seen]]).argmax(axis=1)
    return moved


def _table(rows: Array, columns: Array, counts: Array, height: int) -> Array:
    cells = np.bincount(rows * CLASSES + columns, counts, height * CLASSES)
    return cells.astype(np.float32).reshape(height, CLASSES)
