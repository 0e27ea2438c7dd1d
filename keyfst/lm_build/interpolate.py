"""One back-off model for the weighted mean of several."""

from collections.abc import Sequence

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build.ngrams import Ngrams
from keyfst.lm_build.prune import recompute_backoffs


def interpolate(models: Sequence[Ngrams], shares: Sequence[float]) -> Ngrams:
    """The models share a vocabulary. The mean is exact for each n-gram that any of them holds.

    The result holds each n-gram's suffix too, so that it can be pruned.
    """
    size = models[0].vocabulary_size
    spelled = [_spelled(model) for model in models]
    order = max(map(len, spelled))
    mean = Ngrams(np.zeros(size + 1, np.int32), models[0].token[: size + 1], *np.zeros((2, 1)))
    for length in range(2, order + 1):
        tokens = np.concatenate(
            [
                table[:, start : start + length]
                for tables in spelled
                for table in tables[length - 1 :]
                for start in range(table.shape[1] - length + 1)
            ]
        )
        histories = tokens[:, 0] + 1
        for column in tokens.T[1:-1]:
            histories = mean.find(histories, column)
        keys = np.sort(histories.astype(np.int64) * size + tokens[:, -1])
        parent, token = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
        mean = Ngrams(
            np.append(mean.parent, parent.astype(np.int32)),
            np.append(mean.token, token.astype(np.int32)),
            mean.cost,
            mean.backoff,
        )
    mean.cost = -np.log(
        sum(s * np.exp(-model.costs_of(mean)) for model, s in zip(models, shares, strict=True))
    )
    recompute_backoffs(mean)
    return mean


def _spelled(model: Ngrams) -> list[Array]:
    """For each order, a row of tokens for each n-gram."""
    tables, first = [np.zeros((1, 0), np.int32)], 0
    for rows in model.orders():
        tables.append(np.column_stack([tables[-1][model.parent[rows] - first], model.token[rows]]))
        first = rows.start
    return tables[1:]
