"""Choosing the weights of sources by how well their mixture predicts held-out text."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from keyfst.arrays import Array
from keyfst.lm_build import counts
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.frequencies import Frequencies
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import END, UNKNOWN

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
    by_source = corpus.counts_by_source()
    sizes = by_source.sum(axis=1)
    vocabulary = Vocabulary.plain(len(index) + UNKNOWN, UNKNOWN)

    def probabilities(source: int) -> Array:
        blocks = (b for b, s in zip(corpus.blocks, corpus.sources, strict=True) if s == source)
        bigrams = counts.merge(counts.count(tokens[block], 2) for block in blocks)
        return np.exp(-estimate(bigrams, vocabulary).ngrams.text_costs(wanted))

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


def word_weights(corpus: Corpus, source_weights: Array, listed: Mapping[str, float]) -> Array:
    """For each source and word, how much an occurrence counts; 1 on average.

    A source has its pet words: `Tom` in Tatoeba, `Kolleginnen` in a parliament. Each word is moved
    part of the way to its frequency in the lists (Kneser, Peters and Klakow, 1997).
    """
    seen = corpus.counts_by_source()
    weights = np.ones(seen.shape)
    if listed:
        words = np.flatnonzero([word[0].isalpha() for word in corpus.words])
        found = seen[:, words]
        wanted = np.array([listed.get(corpus.words[number], 0) for number in words])
        expected = found.sum(axis=1, keepdims=True) * wanted
        ratio = ((expected + ADDED_COUNT) / (found + ADDED_COUNT)).clip(max=MOST_RATIO)
        weights[:, words] = ratio**ADAPTATION * (PET_RATIO * ratio).clip(max=1) ** (1 - ADAPTATION)
    weights *= source_weights[:, None]
    return weights * seen.sum() / (seen * weights).sum()


def _mixture(probabilities: Iterable[Array], before: Array) -> Array:
    """Expectation maximisation. Each source gives the probability of each held-out word."""
    table = np.array(list(probabilities)) + 1e-12
    shares = before
    for _ in range(ROUNDS):
        joint = shares[:, None] * table
        shares = (joint / joint.sum(axis=0)).mean(axis=1)
    return (1 - EVEN_SHARE) * shares + EVEN_SHARE * before
