"""Array types, and the few array idioms that several modules share."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]


def offsets(sizes: Array) -> Array:
    """Where each of several consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ranges(starts: Array, sizes: Array) -> Array:
    """`range(start, start + size)` for each pair, concatenated."""
    ends = offsets(sizes)
    return np.repeat(starts - ends[:-1], sizes) + np.arange(ends[-1])


def run_starts(ordered: Array) -> Array:
    """The index of the first of each run of equal values."""
    return np.flatnonzero(np.concatenate([[len(ordered) > 0], ordered[1:] != ordered[:-1]]))


def distinct_rows(*fields: Array) -> tuple[Array, Array]:
    """An index of each distinct row, and each row's number among those. Leaner than `np.unique`."""
    order = np.lexsort(fields)
    differs = np.arange(len(order), dtype=np.int32) == 0
    for field in fields:
        ordered = field[order]
        differs[1:] |= ordered[1:] != ordered[:-1]
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.cumsum(differs, dtype=np.int32) - 1
    return order[differs], numbers


def narrowed(values: Array) -> Array:
    """Values that are not negative, in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))
