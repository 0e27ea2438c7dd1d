"""Lossless, compact storage for columns of integers, costs and texts."""

import io
import lzma
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from os.path import commonprefix

import msgspec
import numpy as np

from keyfst.arrays import Array

SHORT_COLUMN_BYTES, MAX_COLUMN_BYTES = 1 << 16, 1 << 28
BLOCK = 1 << 16


_preset = ContextVar("preset", default=4)


@contextmanager
def packing_quickly() -> Iterator[None]:
    """Three times as quickly, into 8% more bytes."""
    before = _preset.set(1)
    try:
        yield
    finally:
        _preset.reset(before)


def _compress(data: bytes) -> bytes:
    tuning = {"id": lzma.FILTER_LZMA2, "preset": _preset.get(), "lc": 4, "pb": 0}
    if len(data) < SHORT_COLUMN_BYTES:  # The preset's window takes 50 MB, however short the data.
        tuning["dict_size"] = SHORT_COLUMN_BYTES
    return lzma.compress(data, check=lzma.CHECK_NONE, filters=[tuning])


def _decompress(data: bytes) -> bytes:
    decompressor = lzma.LZMADecompressor(memlimit=1 << 27)
    plain = decompressor.decompress(data, MAX_COLUMN_BYTES)
    if not decompressor.eof:
        raise ValueError("a column is cut short, or is over 256 MiB")
    return plain


class Integers(msgspec.Struct, array_like=True):
    """Zigzag-coded 32-bit integers. Each byte of them is a stream, for the sake of compression."""

    planes: list[bytes]

    @classmethod
    def pack(cls, values: Array | Sequence[int]) -> "Integers":
        signed = np.asarray(values, "<i4")
        zigzag = ((signed << 1) ^ (signed >> 31)).view("<u4")
        used = max(1, (int(zigzag.max(initial=0)).bit_length() + 7) // 8)
        columns = zigzag.view(np.uint8).reshape(-1, 4)
        return cls([_compress(columns[:, byte].tobytes()) for byte in range(used)])

    def zigzag(self) -> Array:
        """The coded values, in the smallest type that holds their bytes."""
        width = 4 if len(self.planes) > 2 else len(self.planes)
        columns = np.zeros((0, width), np.uint8)
        for byte, plane in enumerate(map(_decompress, self.planes[:4])):
            if not byte:
                columns = np.zeros((len(plane), width), np.uint8)
            columns[:, byte] = np.frombuffer(plane, np.uint8)
        return columns.view(f"<u{width or 1}")[:, 0]

    def unpack(self) -> Array:
        values = self.zigzag().astype(np.uint32, copy=False)
        for block in np.split(values, range(BLOCK, len(values), BLOCK)):  # To save memory.
            block[:] = (block >> 1) ^ -(block & 1)
        return values.view(np.int32)


class Costs(msgspec.Struct, array_like=True):
    """32-bit floats, as indices into their distinct values."""

    values: bytes
    indices: Integers

    @classmethod
    def pack(cls, costs: Array) -> "Costs":
        values, indices = np.unique(costs.astype("<f4"), return_inverse=True)
        # Zigzag in reverse: indices below 256 take one byte.
        return cls(_compress(values.tobytes()), Integers.pack((indices >> 1) ^ -(indices & 1)))

    def distinct(self) -> Array:
        return np.frombuffer(_decompress(self.values), "<f4")

    def numbers(self) -> Array:
        return self.indices.zigzag()

    def unpack(self) -> Array:
        return self.distinct()[self.numbers()]


class Texts(msgspec.Struct, array_like=True):
    """Strings without line breaks, each stored as what it adds to the start of the one before."""

    shared: Integers
    rests: bytes

    @classmethod
    def pack(cls, texts: Sequence[str]) -> "Texts":
        shared = [len(commonprefix(pair)) for pair in pairwise(["", *texts])]
        rests = "".join(f"{text[size:]}\n" for text, size in zip(texts, shared, strict=True))
        return cls(Integers.pack(shared), _compress(rests.encode()))

    def unpack(self) -> list[str]:
        return [text for block in self.blocks() for text in block]

    def blocks(self) -> Iterator[list[str]]:
        rests, shared = io.BytesIO(_decompress(self.rests)), self.shared.unpack().clip(min=0)
        if shared.sum() > MAX_COLUMN_BYTES:
            raise ValueError("a column is over 256 MiB")
        previous = ""
        while texts := b"".join(rests.readlines(BLOCK)).decode().split("\n")[:-1]:
            sizes, shared = np.split(shared, [len(texts)])
            for number, size in enumerate(sizes.tolist()):
                previous = texts[number] = previous[:size] + texts[number]
            yield texts
