"""Lossless, compact storage for columns of integers, costs and texts."""

import lzma
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix

import msgspec
import numpy as np

from keyfst.arrays import Array

SHORT_COLUMN_BYTES, MAX_COLUMN_BYTES = 1 << 16, 1 << 28


def _compress(data: bytes) -> bytes:
    tuning = {"id": lzma.FILTER_LZMA2, "preset": 4, "lc": 4, "pb": 0}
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

    def unpack(self) -> Array:
        zigzag = np.frombuffer(_decompress(self.planes[0]), np.uint8).astype(np.uint32)
        for byte, plane in enumerate(self.planes[1:4], 1):
            zigzag |= np.frombuffer(_decompress(plane), np.uint8).astype(np.uint32) << 8 * byte
        return (zigzag >> 1).view(np.int32) ^ -(zigzag & 1).view(np.int32)


class Costs(msgspec.Struct, array_like=True):
    """32-bit floats, as indices into their distinct values."""

    values: bytes
    indices: Integers

    @classmethod
    def pack(cls, costs: Array) -> "Costs":
        values, indices = np.unique(costs.astype("<f4"), return_inverse=True)
        # Zigzag in reverse: indices below 256 take one byte.
        return cls(_compress(values.tobytes()), Integers.pack((indices >> 1) ^ -(indices & 1)))

    def unpack(self) -> Array:
        signed = self.indices.unpack()
        return np.frombuffer(_decompress(self.values), "<f4")[(signed << 1) ^ (signed >> 31)]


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
        texts = _decompress(self.rests).decode().split("\n")[:-1]
        previous, shared = "", self.shared.unpack().clip(min=0)
        if shared.sum() > MAX_COLUMN_BYTES:
            raise ValueError("a column is over 256 MiB")
        for number, size in enumerate(shared.tolist()):
            previous = texts[number] = previous[:size] + texts[number]
        return texts
