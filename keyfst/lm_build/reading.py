"""Reading running text, a block at a time, and cutting it into numbered words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from keyfst import files
from keyfst.arrays import Array, gathered
from keyfst.errors import InputError
from keyfst.lm_build.runs import distinct_runs
from keyfst.text.tokens import SENTENCE_END

BLOCK_BYTES = 1 << 22
KNOWN_RUN_BYTES = 200

_NOT_TEXT = {
    re.compile(r'\[?\s*\{\s*"\w+"\s*:'): "this is JSON; give plain text, a sentence on each line",
    re.compile(r"\\data\\$"): "this is a language model; use --arpa to import it",
}
ANNOTATED_UNITS = re.compile(r"\S+|\n")
# The one space that `keyfst.text` looks across is that of z. B. A zero byte keeps its place.
_WITHIN_ABBREVIATION = re.compile(rb"\. (?=(?:[A-Za-z]?[\x80-\xff]{1,12}|[A-Za-z])\.)")


def text_of(block: files.Lines) -> str:
    text = block.text()
    if block.first == 1:  # Any file has words, so the wrong one would quietly make a model.
        lines = enumerate(map(str.strip, text.split("\n", 3)[:3]), 1)
        number, first = next(((number, line) for number, line in lines if line), (0, ""))
        for opening, problem in _NOT_TEXT.items():
            if opening.match(first):
                raise InputError(problem, block.path, number)
    return text


def read_blocks(paths: Iterable[files.StrPath]) -> Iterator[str]:
    """The files' lines, a few megabytes at a time."""
    blocks = (block for path in paths for block in files.read_line_blocks(path, BLOCK_BYTES))
    return map(text_of, files.progress(blocks, "blocks"))


class Piece(NamedTuple):
    """Whole sentences, as indices into a list of words of their own. Word 0 ends a sentence."""

    words: list[str]
    text: Array
    counts: Array  # For each word; and in a second row, as a sentence's first.

    @classmethod
    def of(cls, words: Sequence[str]) -> "Piece":
        return cls.of_numbers(*_numbered(words))

    @classmethod
    def of_numbers(cls, words: list[str], text: Array) -> "Piece":
        text = text.compress((text != 0) | (np.roll(text, 1) != 0))  # No empty sentences.
        openers = text.compress(np.roll(text, 1) == 0)
        counts = np.array([np.bincount(each, minlength=len(words)) for each in (text, openers)])
        return cls(words, text.astype(np.min_scalar_type(len(words))), counts.astype(np.int32))


class Cutter:
    """Cuts blocks of lines. A run between two spaces recurs, so `split` sees it about once."""

    def __init__(self, split: Callable[[str], list[str]], memory: int) -> None:
        self._split, self._room = split, memory // KNOWN_RUN_BYTES
        self._known: dict[str, Sequence[str]] = {}

    def __call__(self, block: files.Lines) -> Piece:
        if block.first == 1 or 0 in block.data:
            text_of(block)  # For its checks. It passes a lone zero byte, which is no word.
        data = _WITHIN_ABBREVIATION.sub(b".\0", block.data.replace(b"\0", b" "))
        distinct, numbers = distinct_runs(data.replace(b"\n", b" \n "))
        try:
            runs = unicodedata.normalize("NFC", distinct.decode()).split(" ")
        except UnicodeError:
            block.text()  # Names the line.
            raise
        if len(self._known) > self._room:
            self._known = {}
        known = self._known
        cut = [(run,) if run.isalpha() else known.get(run) or self._cut(run) for run in runs]
        words, parts = _numbered(list(chain.from_iterable(cut)))
        sizes = np.fromiter(map(len, cut), np.int32, len(cut))
        return Piece.of_numbers(words, gathered(parts, sizes, numbers))

    def _cut(self, run: str) -> Sequence[str]:
        words = self._known[run] = tuple(self._split(run.replace("\0", " ") + " "))
        return words


def _numbered(words: Sequence[str]) -> tuple[list[str], Array]:
    """A sentence's end and the distinct words as they first appear; and the number of each."""
    index = defaultdict(count(1).__next__, {SENTENCE_END: 0})
    numbers = np.fromiter(map(index.__getitem__, words), np.int32, len(words))
    return list(index), numbers
