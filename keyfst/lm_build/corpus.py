"""Reading running text into words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.text.casing import Casing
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

    def counts(self) -> Array:
        total = np.zeros(len(self.words), np.int64)
        for block in self.blocks:
            total += np.bincount(block, minlength=len(total))
        return total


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


def index_words(blocks: Iterable[list[str]]) -> Corpus:
    index = defaultdict(count(1).__next__, {SENTENCE_END: 0})
    indexed = []
    for words in blocks:
        block = np.fromiter(map(index.__getitem__, words), np.int32, len(words))
        block = block[(block != 0) | (np.roll(block, 1) != 0)]  # Blank lines are no sentences.
        if len(block):
            indexed.append(block)
    if not indexed:
        raise InputError("the corpus holds no words; give UTF-8 text with a sentence on each line")
    return Corpus(list(index), indexed)


def undo_sentence_case(corpus: Corpus, language: Language, known: Mapping[str, float]) -> None:
    """Give each sentence's first word the case that it has elsewhere, or else in `known`."""
    openers = [np.flatnonzero(np.roll(block, 1) == 0) for block in corpus.blocks]
    firsts = np.concatenate([b[at] for b, at in zip(corpus.blocks, openers, strict=True)])
    inner = corpus.counts() - np.bincount(firsts, minlength=len(corpus.words))
    index = {word: number for number, word in enumerate(corpus.words)}
    replacement, casing = np.arange(len(corpus.words)), Casing(language)
    for first in np.unique(firsts).tolist():
        word = corpus.words[first]
        lower = word.lower()
        if lower == word or casing.capitalise(lower) != word:
            continue
        as_lower = (inner[index[lower]] if lower in index else 0, known.get(lower, 0))
        if as_lower > (inner[first], known.get(word, 0)):
            if lower not in index:
                corpus.words.append(lower)
            replacement[first] = index.get(lower, len(corpus.words) - 1)
    for block, at in zip(corpus.blocks, openers, strict=True):
        block[at] = replacement[block[at]]
