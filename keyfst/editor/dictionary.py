"""A user's own words, word pairs and blocked words, in SQLite."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from keyfst import files
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon.units import MAX_LETTERS
from keyfst.text import composed

APPLICATION_ID, FORMAT_VERSION = 0x4B465354, 1  # "KFST"
_SCHEMA = (
    "CREATE TABLE words (text TEXT PRIMARY KEY, count INTEGER NOT NULL, reading TEXT NOT NULL)",
    "CREATE TABLE pairs (first TEXT, second TEXT, count INTEGER, PRIMARY KEY (first, second))",
    "CREATE TABLE blocked (text TEXT PRIMARY KEY)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
MAX_COUNT = 10**9
_EDGE_MARKS = '.,;:!?"()„“”«»，。'

Words = list[tuple[str, int, str]]
Pairs = list[tuple[str, str, int]]


class UserDictionary:
    """Kept in memory, or in the file at `path`, which only its owner can read.

    Threads and processes may share one. Each change is made whole or not at all.
    """

    def __init__(self, path: files.StrPath | None = None) -> None:
        self.path, self._lock = path, threading.RLock()
        if path is not None and not Path(path).exists():
            Path(path).touch(0o600)
        with self._errors():
            place = ":memory:" if path is None else Path(path).resolve()
            self._database = sqlite3.connect(
                place, timeout=30, isolation_level=None, check_same_thread=False
            )
        self._query("PRAGMA secure_delete = ON")  # A forgotten word leaves no trace in the file.
        if not self._query("SELECT 1 FROM sqlite_master"):
            if path is not None and Path(path).is_file():
                Path(path).chmod(0o600)  # Someone else may have made it, empty.
            with self._changing():
                for statement in () if self._query("SELECT 1 FROM sqlite_master") else _SCHEMA:
                    self._database.execute(statement)
        if self._query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise InputError("this is not a keyfst dictionary; name another file", path)
        if self._query("PRAGMA user_version") != [(FORMAT_VERSION,)]:
            raise InputError("the dictionary has a newer format; upgrade keyfst", path)

    def learn(self, text: str, reading: str = "") -> None:
        """Learn each word of `text` with its case, and each pair of neighbours.

        A Chinese phrase may bring its `reading`, as `zhang san`, `zhangsan` or with tones.
        """
        self.add(words=[(text, 1, reading)], pairs=[(text, 1)])

    def learn_all(self, counts: Iterable[tuple[str, float]]) -> None:
        self.add(words=((text, count, "") for text, count in counts))

    def add(
        self,
        words: Iterable[tuple[str, float, str]] = (),
        pairs: Iterable[tuple[str, float]] = (),
        blocked: Iterable[str] = (),
    ) -> None:
        """In one change, learn the words of some texts, the neighbours in others, and block some.

        Each text of `words` comes with a count and a reading, and each of `pairs` with a count.
        """
        forms = [word for text in blocked for word in _words(text.lower())]
        self._store(_word_rows(words), _pair_rows(pairs), forms)

    def subtract(
        self, words: Iterable[tuple[str, float, str]] = (), pairs: Iterable[tuple[str, float]] = ()
    ) -> None:
        """Take back an `add`. What then has no count left is forgotten."""
        run = self._database.executemany
        with self._changing():
            run(
                "UPDATE words SET count = count - ? WHERE text = ?",
                ((count, text) for text, count, _ in _word_rows(words)),
            )
            run(
                "UPDATE pairs SET count = count - ? WHERE first = ? AND second = ?",
                ((count, first, second) for first, second, count in _pair_rows(pairs)),
            )
            for table in ("words", "pairs"):
                self._database.execute(f"DELETE FROM {table} WHERE count <= 0")

    def forget(self, text: str) -> None:
        """Forget a word in any case, with its pairs; or, given two words, only that pair."""
        words = [word.lower() for word in _words(text)]
        with self._changing():
            self._database.create_function("folded", 1, str.lower)
            if len(words) == 1:
                self._database.execute("DELETE FROM words WHERE folded(text) = ?", words)
                self._database.execute(
                    "DELETE FROM pairs WHERE ? IN (first, folded(second))", words
                )
            pairs = pairwise(words)
            self._database.executemany(
                "DELETE FROM pairs WHERE first = ? AND folded(second) = ?", pairs
            )

    def block(self, text: str) -> None:
        """Never offer these words, alone or in a compound. Typed exactly, they survive."""
        self.add(blocked=[text])

    def unblock(self, text: str) -> None:
        with self._changing():
            self._database.executemany(
                "DELETE FROM blocked WHERE text = ?", zip(_words(text.lower()))
            )

    def words(self) -> Words:
        """Each word, how often it was learned, and its reading if it has one."""
        return self._query("SELECT text, count, reading FROM words ORDER BY text")

    def pairs(self) -> Pairs:
        return self._query("SELECT first, second, count FROM pairs ORDER BY first, second")

    def blocked(self) -> list[str]:
        return [text for (text,) in self._query("SELECT text FROM blocked ORDER BY text")]

    def openers(self) -> set[str]:
        """The capitalised words that were only ever learned as the first of several."""
        pairs = self.pairs()
        inner, leading = {second for _, second, _ in pairs}, Counter[str]()
        for first, _, count in pairs:
            leading[first] += count
        query = "SELECT text, count FROM words"
        return {
            word
            for word, count in (self._query(query) if pairs else ())
            if word[0].isupper() and word not in inner and leading[word.lower()] >= count
        }

    def followers(self, word: str) -> list[str]:
        """The words that were learned after `word`, the commonest first."""
        query = "SELECT second FROM pairs WHERE first = ? ORDER BY count DESC, second LIMIT 20"
        return [text for (text,) in self._query(query, [word.lower()])]

    @property
    def version(self) -> tuple[int, int]:
        """Differs after any change, by this process or another."""
        return self._database.total_changes, self._query("PRAGMA data_version")[0][0]

    def __getstate__(self) -> tuple[Words, Pairs, list[str]]:
        """A pickled dictionary is a copy, in memory."""
        with self._lock:
            return self.words(), self.pairs(), self.blocked()

    def __setstate__(self, contents: tuple[Words, Pairs, list[str]]) -> None:
        UserDictionary.__init__(self)
        self._store(*contents)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _store(self, words: Words, pairs: Pairs, blocked: list[str]) -> None:
        """Inserting and then updating needs no recent SQLite, as an upsert would."""
        run = self._database.executemany
        with self._changing():
            run("INSERT OR IGNORE INTO words VALUES (?, 0, '')", (row[:1] for row in words))
            run(
                "UPDATE words SET reading = ? WHERE text = ?",
                ((reading, text) for text, _, reading in words if reading),
            )
            run(
                "UPDATE words SET count = count + ? WHERE text = ?",
                ((count, text) for text, count, _ in words),
            )
            run("INSERT OR IGNORE INTO pairs VALUES (?, ?, 0)", (row[:2] for row in pairs))
            run(
                "UPDATE pairs SET count = count + ? WHERE first = ? AND second = ?",
                ((count, first, second) for first, second, count in pairs),
            )
            run("INSERT OR IGNORE INTO blocked VALUES (?)", zip(blocked))

    def _query(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with self._lock, self._errors():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock, self._errors(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            cure = "check that it is a keyfst dictionary, and that it can be written"
            raise InputError(f"{error}; {cure}", self.path) from error


def _word_rows(texts: Iterable[tuple[str, float, str]]) -> Words:
    return [
        (word, _whole(count), composed(reading).lower())
        for text, count, reading in texts
        for word in _words(text)
    ]


def _pair_rows(texts: Iterable[tuple[str, float]]) -> Pairs:
    return [
        (first.lower(), second, _whole(count))
        for text, count in texts
        for sentence in _sentences(text)
        for first, second in pairwise(_words(sentence))
    ]


def _whole(count: float) -> int:
    return min(max(round(count), 1), MAX_COUNT)


def _sentences(text: str) -> list[str]:
    if text.replace(" ", "").isalnum():
        return [text]
    from keyfst.text.tokens import tokeniser

    return tokeniser(Language("any")).sentences(text)


def _words(text: str) -> list[str]:
    clean = composed(text).replace("’", "'")
    words = [word for part in clean.split() if (word := part.strip(_EDGE_MARKS))]
    if any(len(word) > MAX_LETTERS for word in words):
        raise InputError(f"a personal word has at most {MAX_LETTERS} letters; shorten it")
    return words
