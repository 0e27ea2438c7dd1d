"""Tables whose rows are packed bit by bit. native/model/column.h reads them."""

import struct
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from keyfst.arrays import Array

SHAPE = struct.Struct("<I4s")  # The number of rows, and each field's width in bits.
SPARE_BYTES = np.zeros(8, np.uint8)  # A reader loads eight bytes at a time.
BLOCK_ROWS = 1 << 15


def bits_for(limit: int) -> int:
    """The width of a field whose values are below `limit`."""
    return max(int(limit) - 1, 1).bit_length()


def table(*fields: Array) -> Iterator[Array]:
    limits = [int(field.max(initial=0)) + 1 for field in fields]
    return streamed_table(len(fields[0]), limits, [fields])


def streamed_table(
    rows: int, limits: Sequence[int], parts: Iterable[Sequence[Array]]
) -> Iterator[Array]:
    """The bytes of a table. Each part has the fields of some rows, with values below `limits`."""
    widths = [*map(bits_for, limits)]
    yield np.frombuffer(SHAPE.pack(rows, bytes(widths)), np.uint8)
    left_over = np.zeros(0, np.uint8)
    for fields in parts:
        for first in range(0, len(fields[0]), BLOCK_ROWS):
            block = (field[first : first + BLOCK_ROWS] for field in fields)
            bits = np.append(left_over, np.hstack([*map(_bits, block, widths)]))
            whole, left_over = np.split(bits, [len(bits) // 8 * 8])
            yield np.packbits(whole, bitorder="little")
    yield np.packbits(left_over, bitorder="little")
    yield SPARE_BYTES


def _bits(values: Array, width: int) -> Array:
    bits = np.unpackbits(values.astype("<u4").view(np.uint8), bitorder="little")
    return bits.reshape(-1, 32)[:, :width]
