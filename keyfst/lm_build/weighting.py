"""Choosing the weights of sources by how well their mixture predicts held-out text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.counts import Counts
from keyfst.lm_build.frequencies import Frequencies
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import BEGIN, END, UNKNOWN
from keyfst.lm_build.progress import Progress
from keyfst.lm_build.windows import Text

ROUNDS = 30
# One text is a narrow sample of what will be typed. So this share of the mixture is left as it
# was, and the weights are raised to this power.
EVEN_SHARE, DAMPING = 0.1, 0.7
# A word's weight is its count by the lists over its count in the source, to this power.
ADAPTATION, ADDED_COUNT, MOST_RATIO = 0.5, 10, 20
PET_RATIO = 10  # A word that a source overuses by more than this is brought all the way down.


def text_weights(corpus: Corpus, held_out: Sequence[str]) -> Array:
    """For each source, how much its words should count. Case is ignored."""
    index = {corpus.words[0]: END}
    for word in held_out:
        index.setdefault(word.lower(), len(index) + UNKNOWN)
    wanted = np.array([index[word.lower()] for word in held_out], np.int32)
    tokens = np.array([index.get(word.lower(), UNKNOWN) for word in corpus.words], np.int32)
    sizes = np.array([corpus.counts(source).sum() for source in range(corpus.source_count)])
    pairs = np.column_stack(
        [np.where(np.roll(wanted, 1) == END, BEGIN, np.roll(wanted, 1)), wanted]
    )
    vocabulary = Vocabulary.plain(len(index) + UNKNOWN, UNKNOWN)

    def probabilities(source: int) -> Array:
        texts = (Text.plain(tokens.take(block.text)) for block in corpus.read(source))
        bigrams = Counts(texts, 2, workspace=replace(corpus.workspace, progress=Progress()))
        return np.exp(-estimate(bigrams, vocabulary).costs(pairs))

    used = np.flatnonzero(sizes).tolist()
    weights = np.ones(len(sizes))
    before = sizes[used] / sizes.sum()
    weights[used] = _mixture(map(probabilities, used), before) / before
    weights **= DAMPING
    return weights


def list_weights(lists: Sequence[Frequencies], held_out: Iterable[str]) -> Array:
    """For each list, as how many lists it should count. One without frequencies counts as one."""
    words = [word.lower() for word in held_out]
    weights, ranked = np.ones(len(lists)), [n for n, listed in enumerate(lists) if listed.ranked]
    if ranked:
        shares = (lists[number].lower_cased() for number in ranked)
        found = (np.array([share.get(word, 0.0) for word in words]) for share in shares)
        weights[ranked] = _mixture(found, np.full(len(ranked), 1 / len(ranked))) * len(ranked)
    return weights


class WordWeights:
    """How much an occurrence of each word counts in each source; 1 on average.

    A source has its pet words: `Tom` in Tatoeba, `Kolleginnen` in a parliament. Each word is moved
    part of the way to its frequency in the lists (Kneser, Peters and Klakow, 1997).
    """

    def __init__(
        self,
        corpus: Corpus,
        source_weights: Array | None = None,
        listed: Mapping[str, float] | None = None,
    ) -> None:
        self._corpus = corpus
        self._words = np.flatnonzero([bool(listed) and word[0].isalpha() for word in corpus.words])
        self._wanted = np.array([(listed or {}).get(corpus.words[n], 0) for n in self._words])
        self._sources = np.ones(corpus.source_count) if source_weights is None else source_weights
        totals = np.zeros(len(corpus.words))
        for source in range(corpus.source_count):
            totals += corpus.counts(source) * self.of(source)
        scale = corpus.counts().sum() / totals.sum()
        self._sources = scale * self._sources
        self.totals = scale * totals  # For each word, of all its occurrences.

    def of(self, source: int) -> Array:
        found = self._corpus.counts(source)[self._words]
        expected = found.sum() * self._wanted
        ratio = ((expected + ADDED_COUNT) / (found + ADDED_COUNT)).clip(max=MOST_RATIO)
        weights = np.ones(len(self._corpus.words))
        weights[self._words] = ratio**ADAPTATION * (PET_RATIO * ratio).clip(max=1) ** (
            1 - ADAPTATION
        )
        return self._sources[source] * weights


def _mixture(probabilities: Iterable[Array], before: Array) -> Array:
    """Expectation maximisation. Each source gives the probability of each held-out word."""
    table = np.array(list(probabilities)) + 1e-12
    shares = before
    for _ in range(ROUNDS):
        joint = shares[:, None] * table
        shares = (joint / joint.sum(axis=0)).mean(axis=1)
    return (1 - EVEN_SHARE) * shares + EVEN_SHARE * before
