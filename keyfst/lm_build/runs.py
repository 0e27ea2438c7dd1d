"""Finding the distinct runs between the spaces of a text, with no Python object for each run."""

import numpy as np

from keyfst.arrays import Array, ranges

HASHED_BYTES = 64  # A longer run is taken to be like no other.
SLOT_BITS = 18
_ODD = np.uint64(0x9E3779B97F4A7C15)


def distinct_runs(text: bytes) -> tuple[bytes, Array]:
    """The distinct runs as they first appear, with spaces between; and the number of each run."""
    data = np.frombuffer(text + b" padding", np.uint8)
    ends = np.flatnonzero(data == ord(" "))
    starts = np.append(0, ends[:-1] + 1)
    sizes = ends - starts + 1  # With the space.
    firsts = _first_equal(_hashes(data, starts, sizes))
    distinct = np.flatnonzero(firsts == np.arange(len(firsts), dtype=np.int32))
    numbers = np.empty(len(firsts), np.int32)
    numbers[distinct] = np.arange(len(distinct))
    joined = data.take(ranges(starts.take(distinct), sizes.take(distinct)))
    return joined[:-1].tobytes(), numbers.take(firsts)


def _hashes(data: Array, starts: Array, sizes: Array) -> Array:
    """64 bits for each run: two of a block's agree by chance once in ten billion blocks."""
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))

    def mixed(hashes: Array | int, starts: Array, sizes: Array) -> Array:
        unwanted = (8 * (8 - sizes).clip(min=0)).view(np.uint64)
        hashes = ((eights[starts] << unwanted) ^ hashes) * _ODD
        return (hashes ^ (hashes >> 32)) * _ODD

    hashes, longer = mixed(0, starts, sizes), np.flatnonzero(sizes > 8)
    for done in range(8, HASHED_BYTES, 8):
        left = sizes.take(longer) - done
        hashes[longer] = mixed(hashes.take(longer), starts.take(longer) + done, left)
        longer = longer.compress(left > 8)
    hashes[longer] += longer.view(np.uint64) * _ODD
    return hashes


def _first_equal(hashes: Array) -> Array:
    """For each hash, the place of its first occurrence. Each round settles one for each slot."""
    table = np.empty(1 << SLOT_BITS, np.int32)
    firsts = np.empty(len(hashes), np.int32)
    waiting, wanted = np.arange(len(hashes), dtype=np.int32), hashes
    while len(waiting):
        slots = (wanted >> (64 - SLOT_BITS)).view(np.int64)
        table[slots] = len(hashes)
        np.minimum.at(table, slots, waiting)
        found = firsts[waiting] = table.take(slots)
        unsettled = hashes.take(found) != wanted
        waiting, wanted = waiting.compress(unsettled), wanted.compress(unsettled)
    return firsts
