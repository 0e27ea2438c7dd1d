"""Prepared models, kept on disk because preparing one takes seconds. The cache can be deleted."""

import io
import mmap
import os
from contextlib import suppress
from pathlib import Path

import xxhash

from keyfst import files
from keyfst._native import release_freed_memory
from keyfst.errors import InputError
from keyfst.model.header import verify
from keyfst.model.sections import LAYOUT_VERSION

MAX_ENTRIES = 12
SMALL_MODEL_BYTES = 100_000  # Quicker to prepare than it is worth to keep.


def directory() -> Path:
    if chosen := os.environ.get("KEYFST_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("keyfst")


def prepared_bytes(model: Path) -> memoryview:
    """The prepared form of a model file: mapped from the cache, or else made in memory."""
    entry = directory() / f"{verify(model).checksum.hex()}.{LAYOUT_VERSION}.prepared"
    with suppress(OSError, ValueError):
        return _map(entry)

    from keyfst.model.prepare import prepare
    from keyfst.model.stored import opened

    if model.stat().st_size > SMALL_MODEL_BYTES:
        # A read-only or full cache only costs time. A damaged model fails again below.
        with suppress(OSError, InputError, ValueError):
            entry.parent.mkdir(0o700, parents=True, exist_ok=True)
            _evict(entry.parent)
            with files.replacing(entry) as file, opened(model) as stored:
                prepare(stored, file)
            del stored
            release_freed_memory()
            return _map(entry)
    memory = io.BytesIO()
    with opened(model) as stored:
        prepare(stored, memory)
    return memoryview(memory.getvalue())


def _map(entry: Path) -> memoryview:
    with entry.open("rb") as file:
        mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    if xxhash.xxh3_64_digest(mapped[8:]) != mapped[:8]:
        raise ValueError("the cached file is damaged")
    return mapped


def _evict(folder: Path) -> None:
    entries = sorted(folder.glob("*.prepared"), key=lambda entry: entry.stat().st_atime)
    for entry in entries[: -MAX_ENTRIES + 1]:
        entry.unlink(missing_ok=True)
