"""A corpus as a language model's tokens, each with its weight."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from keyfst.arrays import Array, offsets, ranges
from keyfst.lexicon.units import Unit
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.counts import Counts, count_with_optional, merge

Block = tuple[Array, Array]  # Tokens and their weights.
# Maps a function over blocks of text, here or elsewhere.
Mapper = Callable[[Callable[[Block], Counts], Iterable[Block]], Iterable[Counts]]


class TokenText:
    def __init__(
        self,
        corpus: Corpus,
        analyses: Sequence[Sequence[Unit]],
        index: Mapping[Unit, int],
        word_weights: Array,
        marks: Container[str],
    ) -> None:
        self._corpus, self._weights = corpus, word_weights
        self._tokens = np.array(
            [index.get(u) or index.get(u.unknown, 0) for units in analyses for u in units], np.int32
        )
        self._sizes = np.fromiter(map(len, analyses), np.int32)
        self.is_mark = np.array([unit.text in marks for unit in index])

    def counts(self, order: int, mapper: Mapper, classes: Array | None = None) -> Counts:
        """Of the tokens, or of their `classes`. Many typists leave marks out: both ways count."""
        tokens, is_mark = self._tokens, self.is_mark
        if classes is not None:
            tokens, is_mark = classes[tokens], np.bincount(classes, ~is_mark) == 0
        return merge(mapper(partial(_count, order=order, is_mark=is_mark), self._blocks(tokens)))

    def _blocks(self, tokens: Array) -> Iterator[Block]:
        starts = offsets(self._sizes)
        for block, source in zip(self._corpus.blocks, self._corpus.sources, strict=True):
            sizes = self._sizes[block]
            yield tokens[ranges(starts[block], sizes)], self._weights[source, block].repeat(sizes)


def _count(block: Block, order: int, is_mark: Array) -> Counts:
    tokens, weights = block
    return count_with_optional(tokens, order, weights, is_mark)
