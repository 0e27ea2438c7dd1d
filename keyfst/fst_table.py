"""An FST as arrays, and as OpenFst's file. Adding millions of arcs one by one takes seconds."""

import struct
from typing import NamedTuple

import numpy as np

from keyfst.arrays import Array, offsets

_MAGIC, _VERSION = 2125659606, 2
_EXPANDED, _MUTABLE, _INPUT_SORTED = 0x1, 0x2, 0x10000000  # OpenFst finds the other properties.
_STATE_WORDS, _ARC_WORDS = 3, 4  # Of four bytes. A state has its final cost and a long arc count.


class Arcs(NamedTuple):
    """An array for each field, or one number for all arcs."""

    source: Array | int
    target: Array | int
    input: Array | int
    output: Array | int
    cost: Array | float = 0.0


def only_final(last: int) -> Array:
    """The final costs of states of which only the last is final."""
    return np.append(np.full(last, np.inf), 0)


def vector_fst(start: int, finals: Array, *groups: Arcs) -> bytes:
    """A tropical FST, sorted by input label. `finals` has a cost for each state."""
    columns = zip(*(np.broadcast_arrays(*arcs) for arcs in groups), strict=True)
    source, target, read, written, cost = map(np.concatenate, columns)
    order = np.argsort(source.astype(np.int64) << 32 | read, kind="stable")
    counts = np.bincount(source, minlength=len(finals))

    words = np.zeros(_STATE_WORDS * len(finals) + _ARC_WORDS * len(order), "<i4")
    weights = words.view("<f4")
    at = _STATE_WORDS * np.arange(len(finals)) + _ARC_WORDS * offsets(counts)[:-1]
    weights[at], words[at + 1] = finals, counts
    at = _STATE_WORDS * (source.astype(np.int64) + 1)
    at[order] += _ARC_WORDS * np.arange(len(order))
    words[at], words[1:][at], weights[2:][at], words[3:][at] = read, written, cost, target

    types = 6, b"vector", 8, b"standard"
    sizes = _EXPANDED | _MUTABLE | _INPUT_SORTED, start, len(finals), len(order)
    return struct.pack("<ii6si8siiQqqq", _MAGIC, *types, _VERSION, 0, *sizes) + words.data
