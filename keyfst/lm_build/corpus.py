"""Reading running text into words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.errors import InputError
from keyfst.text.tokens import SENTENCE_END

BLOCK_CHARACTERS = 4_000_000

_NOT_TEXT = {
    re.compile(r'\[?\s*\{\s*"\w+"\s*:'): "this is JSON; give plain text, a sentence on each line",
    re.compile(r"\\data\\$"): "this is a language model; use --arpa to import it",
}
ANNOTATED_UNITS = re.compile(r"\S+|\n")


@dataclass
class Corpus:
    """Text as indices into `words`, in blocks of whole sentences. Word 0 ends a sentence."""

    words: list[str]
    blocks: list[Array]
    sources: list[int]  # For each block.
    source_count: int

    def counts(self) -> Array:
        return self.counts_by_source().sum(axis=0)

    def counts_by_source(self) -> Array:
        total = np.zeros((self.source_count, len(self.words)), np.int64)
        for block, source in zip(self.blocks, self.sources, strict=True):
            total[source] += np.bincount(block, minlength=len(self.words))
        return total

    def opener_counts(self) -> Array:
        """How often each word opens a sentence."""
        openers = [block[np.roll(block, 1) == 0] for block in self.blocks]
        return np.bincount(np.concatenate(openers), minlength=len(self.words))

    def rewrite(self, openers: Sequence[str], others: Sequence[str]) -> None:
        """Replace each of `words` with the one at its place in a list, by where it stands."""
        index: defaultdict[str, int] = defaultdict(count().__next__)
        other, opener = (np.array([index[w] for w in new], np.int32) for new in (others, openers))
        for block in self.blocks:
            block[:] = np.where(np.roll(block, 1) == 0, opener[block], other[block])
        self.words = list(index)


def read_blocks(paths: Iterable[files.StrPath]) -> Iterator[str]:
    """The files' lines, a few megabytes at a time."""
    for path in paths:
        numbered = files.progress(files.read_lines(path), "lines")
        for lines in files.chunked(numbered, BLOCK_CHARACTERS, files.line_size):
            _check_kind(lines, path)
            yield "".join(f"{line}\n" for _, line in lines)


def _check_kind(lines: list[tuple[int, str]], path: files.StrPath) -> None:
    """Any file has words, so the wrong one would quietly make a model."""
    number, first = next(((n, line.strip()) for n, line in lines if line.strip()), (0, ""))
    for opening, problem in _NOT_TEXT.items():
        if number <= 3 and opening.match(first):
            raise InputError(problem, path, number)


def index_words(*sources: Iterable[list[str]]) -> Corpus:
    """Each source yields blocks of words."""
    index = defaultdict(count(1).__next__, {SENTENCE_END: 0})
    indexed, numbers = [], []
    for number, blocks in enumerate(sources):
        for words in blocks:
            block = np.fromiter(map(index.__getitem__, words), np.int32, len(words))
            block = block[(block != 0) | (np.roll(block, 1) != 0)]  # Blank lines are no sentences.
            if len(block):
                indexed.append(block)
                numbers.append(number)
    if not indexed:
        raise InputError("the corpus holds no words; give UTF-8 text with a sentence on each line")
    return Corpus(list(index), indexed, numbers, len(sources))
