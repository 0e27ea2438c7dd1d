"""A text of any size as numbered words. Only its vocabulary has to fit in memory."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.errors import InputError
from keyfst.lm_build import progress
from keyfst.lm_build.reading import BLOCK_BYTES, Cutter, Piece
from keyfst.lm_build.spill import Database
from keyfst.lm_build.workspace import Workspace
from keyfst.text.tokens import SENTENCE_END

RARE = "<rare>"  # Stands for the words that there is no room for.
TALLIED_WORD_BYTES = 130


class Block(NamedTuple):
    """Whole sentences."""

    source: int
    text: Array  # Indices into the corpus's words.
    rare_places: Array  # Where RARE stands in it,
    rare_words: list[str]  # and for what.


class Corpus:
    """Word 0 of `words` ends a sentence."""

    def __init__(
        self,
        pieces: Iterable[tuple[int, Piece]],
        source_count: int,
        workspace: Workspace,
        most_words: int | None = None,
    ) -> None:
        """Each piece comes with the number of its source. The commonest words get numbers."""
        self.source_count, self.workspace = source_count, workspace
        self._spill = workspace.spill()
        self._pieces: list[list[int]] = [[] for _ in range(source_count)]
        tally = _Tally(workspace.kept_bytes // TALLIED_WORD_BYTES)
        for number, (source, piece) in enumerate(p for p in pieces if len(p[1].text)):
            tally.add(piece.words, piece.counts[0])
            self._spill.put(("words", number), (piece.words, piece.counts))
            self._spill.put(("text", number), piece.text)
            self._pieces[source].append(number)
        self.words = tally.commonest(most_words)
        if not self.words:
            cure = "give UTF-8 text with a sentence on each line"
            raise InputError(f"the corpus holds no words; {cure}")
        del tally
        self._number_words()
        # What each word that was read has become: within a sentence, and at its start.
        self._other = self._opener = np.arange(len(self.words), dtype=np.int32)

    def _number_words(self) -> None:
        index = dict(zip(self.words, count()))
        rare = len(index)
        self._counts = np.zeros((2, rare + 1), np.int64)
        for number in (number for numbers in self._pieces for number in numbers):
            words, counts = self._spill.pop(("words", number))
            numbers = np.fromiter(map(index.get, words, repeat(rare)), np.int32, len(words))
            left_out = {at: words[at] for at in np.flatnonzero(numbers == rare).tolist()}
            self._spill.put(("numbers", number), (numbers, counts))
            self._spill.put(("rare", number), left_out)
            _add_counts(self._counts, numbers, counts)
        if self._counts[0, -1]:
            self.words.append(RARE)

    def counts(self, source: int | None = None) -> Array:
        """For each word, in one source or in all."""
        counts = self._counts
        if source is not None and self.source_count > 1:
            counts = np.zeros_like(counts)
            for number in self._pieces[source]:
                _add_counts(counts, *self._spill.get(("numbers", number)))
        inner = self._renumbered(self._other, counts[0] - counts[1])
        return inner + self._renumbered(self._opener, counts[1])

    def opener_counts(self) -> Array:
        """How often each word opens a sentence."""
        return self._renumbered(self._opener, self._counts[1])

    def _renumbered(self, numbers: Array, counts: Array) -> Array:
        return np.bincount(numbers, counts[: len(numbers)], len(self.words)).astype(np.int64)

    def rewrite(self, openers: Sequence[str], others: Sequence[str]) -> None:
        """Replace each of `words` with the one at its place in a list, by where it stands."""
        index: defaultdict[str, int] = defaultdict(count().__next__)
        other, opener = (np.array([index[w] for w in new], np.int32) for new in (others, openers))
        self._other, self._opener = other[self._other], opener[self._opener]
        self.words = list(index)

    def read(self, source: int) -> Iterator[Block]:
        for number in self._pieces[source]:
            own = self._spill.get(("text", number))
            numbers, _ = self._spill.get(("numbers", number))
            text = self._other.take(numbers).take(own)
            opens = np.flatnonzero(np.roll(own, 1) == 0)
            text[opens] = self._opener.take(numbers.take(own.take(opens)))
            rare = self._spill.get(("rare", number))
            places = np.flatnonzero(np.isin(own, list(rare)))
            yield Block(source, text, places, [rare[word] for word in own[places].tolist()])

    @property
    def blocks(self) -> Iterator[Array]:
        """The whole text, as indices into `words`."""
        return (block.text for source in range(self.source_count) for block in self.read(source))


def _add_counts(totals: Array, numbers: Array, counts: Array) -> None:
    for total, own in zip(totals, counts.astype(np.int64), strict=True):
        np.add.at(total, numbers, own)


class _Tally:
    """Counts of words, of which so many are kept in memory."""

    def __init__(self, room: int) -> None:
        self._room, self._has_spilled = room, False
        self._held: dict[str, int] = {}
        self._database = Database("CREATE TABLE seen (word TEXT, count INTEGER)")

    def add(self, words: Sequence[str], counts: Array) -> None:
        held = self._held
        for word, times in zip(words, counts.tolist(), strict=True):
            held[word] = held.get(word, 0) + times
        if len(held) > self._room:
            self._put_away()

    def _put_away(self) -> None:
        self._database.run_for_each("INSERT INTO seen VALUES (?, ?)", self._held.items())
        self._held, self._has_spilled = {}, True

    def commonest(self, most: int | None) -> list[str]:
        """In the order in which they first appeared, which also settles ties."""
        if not self._has_spilled and len(self._held) <= (most or math.inf):
            return list(self._held)
        self._put_away()
        return self._database.run(
            """SELECT word FROM (
                SELECT word, MIN(rowid) AS first FROM seen GROUP BY word
                ORDER BY word = ? DESC, SUM(count) DESC, first LIMIT ?
            ) ORDER BY first""",
            SENTENCE_END,
            most or -1,
        )


def read_corpus(
    paths: Sequence[files.StrPath],
    split: Callable[[str], list[str]],
    workspace: Workspace,
    most_words: int | None = None,
) -> Corpus:
    """Each file is a source. `split` cuts text that has spaces between its words."""
    total, sources = sum(map(_size, paths)), []

    def blocks() -> Iterator[files.Lines]:
        for source, path in enumerate(paths):
            for block in files.read_line_blocks(path, BLOCK_BYTES):
                sources.append(source)
                workspace.progress.advance(progress.READ, total and block.file_bytes / total)
                yield block
        workspace.progress.advance(progress.READ, 0 if total else 1)  # A pipe has no size.

    pieces = enumerate(workspace.share_out(Cutter(split, 2 * workspace.kept_bytes), blocks()))
    return Corpus(((sources[at], piece) for at, piece in pieces), len(paths), workspace, most_words)


def _size(path: files.StrPath) -> int:
    with suppress(OSError):  # Reading it will say what is wrong.
        return Path(path).stat().st_size
    return 0


def index_words(blocks: Iterable[Sequence[str]], workspace: Workspace | None = None) -> Corpus:
    """A corpus of one source, from blocks of words."""
    return Corpus(((0, Piece.of(words)) for words in blocks), 1, workspace or Workspace())
