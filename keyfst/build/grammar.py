"""From a corpus of words to a pruned language model over units."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from keyfst.arrays import Array, offsets, ranges
from keyfst.build.assemble import Grammar
from keyfst.errors import InputError
from keyfst.lexicon.units import RESERVED, Unit, sort_key
from keyfst.lm_build import counts
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.prune import quantise
from keyfst.lm_build.restraint import prune_and_restrain

MAX_UNITS, MAX_ORDER = 2_000_000, 5
PLACEHOLDER_COUNT = 0.5  # So that none is impossible.
# Maps a function over blocks of text, here or elsewhere.
Block = tuple[Array, Array]  # Tokens and their weights.
Mapper = Callable[[Callable[[Block], counts.Counts], Iterable[Block]], Iterable[counts.Counts]]


@dataclass(frozen=True)
class Limits:
    max_units: int = 150_000
    max_ngrams: int = 1_500_000  # Of all orders together.
    renormalize: bool = True
    order: int = 3

    def __post_init__(self) -> None:
        if not 10 <= self.max_units <= MAX_UNITS or self.max_ngrams < 10:
            raise InputError(f"choose 10 to {MAX_UNITS:,} units, and at least 10 n-grams")
        if not 2 <= self.order <= MAX_ORDER:
            raise InputError(f"choose an order from 2 to {MAX_ORDER}")


def train_grammar(
    corpus: Corpus,
    analyses: Sequence[Sequence[Unit]],
    prior_counts: Mapping[Unit, float],
    limits: Limits,
    mapper: Mapper = map,
    word_weights: Array | None = None,
    pairs: Sequence[tuple[Unit, Unit]] = (),
) -> Grammar:
    """`analyses` has the units of each of the corpus's words.

    `word_weights` says how much each word counts in each source. `pairs` count as if seen.
    """
    seen = corpus.counts_by_source()
    weights = np.ones(seen.shape) if word_weights is None else word_weights
    frequencies = Counter(prior_counts)
    for units, weight in zip(analyses, (seen * weights).sum(axis=0).tolist(), strict=True):
        for unit in units if weight else ():
            frequencies[unit] += weight
    tokens = _vocabulary(frequencies, min(limits.max_units, limits.max_ngrams))
    index = {unit: number for number, unit in enumerate(tokens)}
    priors = [
        prior_counts.get(unit, 0) + PLACEHOLDER_COUNT * unit.is_placeholder for unit in tokens
    ]
    vocabulary = Vocabulary(
        np.array([unit.left for unit in tokens]),
        np.array([index[unit.unknown] for unit in tokens]),
        np.array(priors),
    )
    blocks = _token_blocks(corpus, analyses, index, weights)
    known_pairs = [(index[a], index[b]) for a, b in pairs if a in index and b in index]
    counted = chain(
        mapper(partial(_count, order=limits.order), blocks),
        [counts.count_pairs(known_pairs, limits.order)],
    )
    estimated = estimate(counts.merge(counted), vocabulary, limits.renormalize)
    if estimated.used_fallback:
        warnings.warn(
            "the corpus is too small to estimate discounts; using fixed ones", stacklevel=2
        )
    ngrams = prune_and_restrain(estimated, vocabulary.left_class, limits.max_ngrams)
    quantise(ngrams)
    return Grammar(tokens, ngrams, estimated.corrections, limits.renormalize)


def _count(block: Block, order: int) -> counts.Counts:
    tokens, weights = block
    return counts.count(tokens, order, weights)


def _vocabulary(frequencies: Mapping[Unit, float], size: int) -> list[Unit]:
    bindings = {(unit.left, unit.right) for unit in frequencies}
    if any(right for _, right in bindings):  # Room for borrowed parts, and a way out of each class.
        bindings |= {(0, 1), (1, 1), *((c, 0) for binding in bindings for c in binding), (1, 0)}
    placeholders = {Unit("", *binding).unknown for binding in bindings}
    placeholders |= {unit for unit in frequencies if unit.is_placeholder}
    placeholders -= set(RESERVED)
    # Among equally rare units, the shorter are likelier to come again.
    ranked = sorted(
        (unit for unit in frequencies if not unit.is_placeholder),
        key=lambda unit: (-frequencies[unit], len(unit.text)),
    )
    room = max(size - len(RESERVED) - len(placeholders), 0)
    return [*RESERVED, *sorted([*placeholders, *ranked[:room]], key=sort_key)]


def _token_blocks(
    corpus: Corpus, analyses: Sequence[Sequence[Unit]], index: Mapping[Unit, int], weights: Array
) -> Iterator[Block]:
    tokens = np.array(
        [index.get(unit) or index.get(unit.unknown, 0) for units in analyses for unit in units],
        np.int32,
    )
    sizes = np.fromiter(map(len, analyses), np.int32)
    starts = offsets(sizes)
    for block, source in zip(corpus.blocks, corpus.sources, strict=True):
        units = sizes[block]
        yield tokens[ranges(starts[block], units)], np.repeat(weights[source, block], units)
