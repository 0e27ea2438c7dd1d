"""What identifies a model file, and what it says about itself."""

import struct
from pathlib import Path
from typing import NamedTuple

import msgspec
import xxhash

from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.spatial.layout import Layout

MAGIC = b"\x89KEYFST\n"
FORMAT_VERSION = 2
HEADER = struct.Struct("<8sI16s")  # Magic, format version, and the checksum of all that follows.
MAX_BYTES = 1 << 30


class Info(msgspec.Struct, frozen=True):
    language: Language
    symbols: list[str]  # What the lexicon reads: letters, or syllables.
    classes: int
    corrections: list[float]  # For each left binding class, in nats.
    renormalized: bool
    sources: list[str]
    layout: Layout | None = None  # Older models only name theirs, in `language`.
    elision_class: int = 0  # The binding class between an elided word and the next, if any.


def damaged(path: Path, reason: object) -> InputError:
    return InputError(f"the model is damaged ({reason}); copy or build it again", path)


class Header(NamedTuple):
    version: int
    checksum: bytes


def verify(path: Path) -> Header:
    """Check a model file's header against its contents."""
    with path.open("rb") as file:
        header = file.read(HEADER.size)
        if len(header) < HEADER.size or not header.startswith(MAGIC):
            cure = "make one with `keyfst build`, which also imports ARPA files"
            raise InputError(f"this is not a keyfst model; {cure}", path)
        _, version, checksum = HEADER.unpack(header)
        if not 1 <= version <= FORMAT_VERSION:
            problem = f"the model has format {version}, but this keyfst reads 1 to {FORMAT_VERSION}"
            raise InputError(f"{problem}; upgrade keyfst, or build the model again", path)
        if path.stat().st_size > MAX_BYTES:
            raise InputError("the model is over 1 GiB; build it with lower limits", path)
        digest = xxhash.xxh3_128()
        while block := file.read(1 << 18):
            digest.update(block)
    if digest.digest() != checksum:
        raise damaged(path, "its checksum does not match")
    return Header(version, checksum)
