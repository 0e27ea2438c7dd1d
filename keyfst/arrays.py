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


def owners_of(sizes: Array, dtype: type = np.int64) -> Array:
    """For each item of several consecutive runs, the number of its run."""
    return np.repeat(np.arange(len(sizes), dtype=dtype), sizes)


def gathered(items: Array, sizes: Array, numbers: Array) -> Array:
    """`items` lie in consecutive runs of these sizes. The runs of these numbers, concatenated."""
    return items.take(ranges(offsets(sizes).take(numbers), sizes.take(numbers)))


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


def distinct_pairs(firsts: Array, seconds: Array) -> tuple[Array, Array, Array]:
    """The distinct pairs of numbers from 0 up, in order; and which of them each pair is."""
    size, least = len(firsts), int(firsts.min()) if len(firsts) else 0
    second_bits, place_bits = int(seconds.max(initial=0)).bit_length(), size.bit_length()
    keys = np.subtract(firsts, least, dtype=np.int64)
    keys <<= second_bits
    keys |= seconds
    if int(keys.max(initial=0)).bit_length() + place_bits < 64:
        keys <<= place_bits  # Sorting each key with its place is much faster than argsort.
        keys |= np.arange(size)
        keys.sort()
        places = keys & ((1 << place_bits) - 1)
        keys >>= place_bits
    else:
        places = np.argsort(keys)
        keys = keys[places]
    is_new = np.ones(size, bool)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    numbers = np.empty(size, np.int64)
    numbers[places] = np.cumsum(is_new) - 1
    keys = keys.compress(is_new)
    firsts, seconds = (keys >> second_bits) + least, keys & ((1 << second_bits) - 1)
    return firsts.astype(np.int32), seconds.astype(np.int32), numbers


def largest(values: Array, count: int) -> Array:
    """Marks the `count` largest values; of equal ones, the first."""
    if not 0 < count < len(values):
        return np.full(len(values), count > 0)
    least = np.partition(values, -count)[-count]
    marked = values > least
    marked[np.flatnonzero(values == least)[: count - marked.sum()]] = True
    return marked
