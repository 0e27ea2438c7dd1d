"""A corpus as a language model's tokens, each with its weight."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from keyfst.arrays import Array, gathered
from keyfst.lexicon.units import Unit
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.weighting import WordWeights
from keyfst.lm_build.windows import Text

Analyse = Callable[[str], Sequence[Unit]]


class TokenText:
    def __init__(
        self,
        corpus: Corpus,
        analyses: Sequence[Sequence[Unit]],
        analyse_rare: Analyse,
        index: Mapping[Unit, int],
        weights: WordWeights,
    ) -> None:
        """`analyses` has the units of each of the corpus's words."""
        self._corpus, self._weights = corpus, weights
        self._analyse_rare, self._index = analyse_rare, index
        self._tokens, self._sizes = self._as_tokens(analyses)

    def _as_tokens(self, analyses: Sequence[Sequence[Unit]]) -> tuple[Array, Array]:
        index = self._index
        tokens = [index.get(u) or index.get(u.unknown, 0) for units in analyses for u in units]
        return np.array(tokens, np.int32), np.fromiter(map(len, analyses), np.int32)

    def __iter__(self) -> Iterator[Text]:
        for source in range(self._corpus.source_count):
            word_weights = self._weights.of(source).astype(np.float32)
            for _, words, places, rare in self._corpus.read(source):
                weights = word_weights.take(words)
                words[places] = len(self._sizes) + np.arange(len(rare))
                tokens, sizes = self._as_tokens(list(map(self._analyse_rare, rare)))
                tokens, sizes = np.append(self._tokens, tokens), np.append(self._sizes, sizes)
                yield Text(gathered(tokens, sizes, words), weights.repeat(sizes.take(words)))
