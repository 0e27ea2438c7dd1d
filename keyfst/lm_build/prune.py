"""Making a model small: entropy pruning, quantisation and new back-off weights."""

import numpy as np

from keyfst.arrays import Array, largest
from keyfst.lm_build.ngrams import BEGIN, END, Ngrams

TINY = 1e-9


def prune(ngrams: Ngrams, max_ngrams: int, importance: Array | float = 1) -> Ngrams:
    """Keep every unigram, and the n-grams whose loss would change the model most (Stolcke, 1998).

    `importance` scales each row's loss. The result's back-off weights are stale.
    """
    if len(ngrams.cost) - 1 <= max_ngrams:
        return ngrams
    return ngrams.select(dearest(ngrams, losses(ngrams, importance), max_ngrams))


def losses(ngrams: Ngrams, importance: Array | float = 1) -> Array:
    """For each row, the nats that a token of text would lose on average without it."""
    loss = np.full(len(ngrams.cost), np.inf, np.float32)
    frequency = frequencies(ngrams)
    for rows in list(ngrams.orders())[1:]:
        history = ngrams.parent[rows]
        own, lower = np.exp(-ngrams.cost[rows]), np.exp(-_lower_costs(ngrams, rows))
        loss[rows] = frequency[history] * divergence(history, own, lower)
    loss *= importance
    return with_dependants(ngrams, loss)


def with_dependants(ngrams: Ngrams, loss: Array) -> Array:
    """A history stays as long as any n-gram needs it. Changes `loss`."""
    for rows in list(ngrams.orders())[:0:-1]:
        np.maximum.at(loss, ngrams.parent[rows], loss[rows].copy())
    return loss


def dearest(ngrams: Ngrams, loss: Array, max_ngrams: int) -> Array:
    """Marks the rows to keep."""
    return largest(loss, max(max_ngrams, ngrams.vocabulary_size) + 1)


def frequencies(ngrams: Ngrams) -> Array:
    """How often each row occurs in text that the model itself would write.

    Kneser-Ney unigrams are not frequencies, so they are refined by a few steps of the bigram chain.
    """
    probability = np.exp(-ngrams.cost)
    unigrams, bigrams, *_ = ngrams.orders()
    frequency = np.ones(len(probability))
    frequency[unigrams] = probability[unigrams] / probability[unigrams].sum()
    for _ in range(5):
        frequency[BEGIN + 1], frequency[END + 1] = frequency[END + 1], 0
        flow = frequency[ngrams.parent[bigrams]] * probability[bigrams]
        seen = np.bincount(ngrams.token[bigrams], flow, ngrams.vocabulary_size) + TINY
        frequency[unigrams] = seen / seen.sum()
    frequency[BEGIN + 1] = frequency[END + 1]
    for rows in list(ngrams.orders())[1:]:
        frequency[rows] = frequency[ngrams.parent[rows]] * probability[rows]
    return frequency


def divergence(history: Array, own: Array, lower: Array) -> Array:
    """For each n-gram, the relative entropy that its history suffers if it alone is dropped.

    `own` is its probability, and `lower` that of its token after a history that is one shorter.
    """
    own_left = (1 - np.bincount(history, own)).clip(min=TINY).take(history)
    lower_left = (1 - np.bincount(history, lower)).clip(min=TINY).take(history)
    new_backoff = (own_left + own) / (lower_left + lower)
    return own * np.log(own / (lower * new_backoff)) + own_left * np.log(
        own_left / (lower_left * new_backoff)
    )


def _lower_costs(ngrams: Ngrams, rows: slice) -> Array:
    """What each row's token costs after a history that is one shorter."""
    shorter, suffix = ngrams.suffix[ngrams.parent[rows]], ngrams.suffix[rows]
    costs = ngrams.cost[suffix]
    further = np.flatnonzero(ngrams.parent[suffix] != shorter)
    costs[further] = ngrams.score(shorter[further], ngrams.token[rows][further])
    return costs


def quantise(ngrams: Ngrams) -> None:
    """Round the costs so that they compress well, and make the back-off weights fit them."""
    unigrams, longer = ngrams.unigrams, slice(ngrams.unigrams.stop, None)
    ngrams.cost[unigrams] = np.round(ngrams.cost[unigrams] * 128) / 128
    history, exact = ngrams.parent[longer], ngrams.cost[longer]
    steps = np.sqrt(exact.clip(min=TINY)) * 32  # Finer for likelier n-grams.
    nearest, above = (np.round(steps) / 32) ** 2, (np.ceil(steps) / 32) ** 2
    left, rounded_left = (1 - np.bincount(history, np.exp(-c))[history] for c in (exact, nearest))
    # Rounding must leave mass for backing off, unless there is no token left to take it.
    ngrams.cost[longer] = np.select([left < 1e-6, rounded_left < left / 2], [exact, above], nearest)
    recompute_backoffs(ngrams, step=1 / 256)


def recompute_backoffs(ngrams: Ngrams, step: float | None = None) -> None:
    """Make the admissible continuations of every history sum to 1."""
    ngrams.backoff = np.zeros(len(ngrams.cost))
    for rows in list(ngrams.orders())[1:]:
        history = ngrams.parent[rows]
        lower_cost = _lower_costs(ngrams, rows)
        own_left = (1 - np.bincount(history, np.exp(-ngrams.cost[rows]))).clip(min=TINY)
        lower_left = (1 - np.bincount(history, np.exp(-lower_cost))).clip(min=TINY)
        backoff = np.log(lower_left / own_left)[history]
        ngrams.backoff[history] = backoff if step is None else np.round(backoff / step) * step


def renormalize(ngrams: Ngrams, left_class: Array) -> list[float]:
    """The paper's correction, for a model that was estimated without it.

    Returns what was taken off the unigram costs of each left binding class. A model whose classes
    already sum to 1, but for rounding, is left as it is.
    """
    mass = np.bincount(left_class, np.exp(-ngrams.cost[ngrams.unigrams]))
    corrections = -np.log(np.where(mass > 0, mass, 1))
    if len(mass) == 1 or np.abs(corrections).max() < 0.01:
        return [0.0] * len(mass)
    ngrams.cost[ngrams.unigrams] -= corrections[left_class]
    recompute_backoffs(ngrams)
    return corrections.tolist()
