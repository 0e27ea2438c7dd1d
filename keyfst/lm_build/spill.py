"""Data that waits for a later pass: in memory up to a limit, and beyond it on disk.

The disk's part is a temporary SQLite database. Its file has no name from the moment that it is
opened, so nothing is left behind however the process ends.
"""

import pickle
import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any

from keyfst import files
from keyfst.errors import InputError

RECORD_BYTES = 1 << 20  # Small additions to a pile are joined up to this size.
PART_OVERHEAD = 250  # Bytes that Python takes to hold an addition.
_SETTINGS = "page_size = 65536", "journal_mode = OFF", "secure_delete = OFF", "temp_store = FILE"


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        cure = "make room there, or set TMPDIR to a folder on a larger disk"
        raise InputError(f"cannot spill to the temporary folder ({error}); {cure}") from error


class Database:
    """A temporary database, which goes when this object does."""

    def __init__(self, *schema: str) -> None:
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        for statement in (*(f"PRAGMA {setting}" for setting in _SETTINGS), *schema):
            self.run(statement)

    def run(self, statement: str, *values: object) -> list[Any]:
        """The first column of the result."""
        with _disk_errors():
            return [row[0] for row in self._connection.execute(statement, values)]

    def run_for_each(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with _disk_errors():
            self._connection.executemany(statement, rows)


class Spill:
    """Piles of bytes, each under a name. They read the same wherever they were kept."""

    def __init__(self, memory: int) -> None:
        self._memory, self._held_bytes = memory, 0
        self._held: defaultdict[Hashable, list[bytes | memoryview]] = defaultdict(list)
        self._records: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._numbers = count()
        self._database = Database("CREATE TABLE records (number INTEGER PRIMARY KEY, data BLOB)")

    def add(self, name: Hashable, data: bytes | memoryview) -> None:
        self._held[name].append(data)
        self._held_bytes += _size(data)
        if self._held_bytes > self._memory:
            self._database.run_for_each("INSERT INTO records VALUES (?, ?)", self._emptied())

    def _emptied(self) -> Iterator[tuple[int, bytes]]:
        while self._held:
            name, held = self._held.popitem()
            for parts in files.chunked(held, RECORD_BYTES, len):
                self._records[name].append(number := next(self._numbers))
                yield number, b"".join(parts)
        self._held_bytes = 0

    def read(self, name: Hashable) -> Iterator[bytes | memoryview]:
        """All that was added to a pile, in order."""
        for number in self._records.get(name, ()):
            yield from self._database.run("SELECT data FROM records WHERE number = ?", number)
        yield from self._held.get(name, ())

    def drop(self, name: Hashable) -> None:
        self._held_bytes -= sum(map(_size, self._held.pop(name, ())))
        records = zip(self._records.pop(name, ()))
        self._database.run_for_each("DELETE FROM records WHERE number = ?", records)

    def put(self, name: Hashable, value: object) -> None:
        self.add(name, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def get(self, name: Hashable) -> Any:
        return pickle.loads(b"".join(self.read(name)))

    def pop(self, name: Hashable) -> Any:
        value = self.get(name)
        self.drop(name)
        return value


def _size(data: bytes | memoryview) -> int:
    return len(data) + PART_OVERHEAD
