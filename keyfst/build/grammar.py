"""From a corpus of words to a pruned language model over units."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from keyfst.arrays import Array, offsets, ranges
from keyfst.build.assemble import Grammar
from keyfst.errors import InputError
from keyfst.lexicon.units import RESERVED, Unit, sort_key
from keyfst.lm_build import counts
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.prune import prune, quantise

ORDER = 3
MAX_UNITS = (1 << counts.bits_for(ORDER)) - 1
PLACEHOLDER_COUNT = 0.5  # So that none is impossible.
# Maps a function over blocks of text, here or elsewhere.
Mapper = Callable[[Callable[[Array], counts.Counts], Iterable[Array]], Iterable[counts.Counts]]


@dataclass(frozen=True)
class Limits:
    max_units: int = 150_000
    max_ngrams: int = 1_500_000  # Of all orders together.
    renormalize: bool = True

    def __post_init__(self) -> None:
        if not 10 <= self.max_units <= MAX_UNITS or self.max_ngrams < 10:
            raise InputError(f"choose 10 to {MAX_UNITS:,} units, and at least 10 n-grams")


def train_grammar(
    corpus: Corpus,
    analyses: Sequence[Sequence[Unit]],
    prior_counts: Mapping[Unit, float],
    limits: Limits,
    mapper: Mapper = map,
) -> Grammar:
    """`analyses` has the units of each of the corpus's words."""
    frequencies = Counter(prior_counts)
    for units, seen in zip(analyses, corpus.counts().tolist(), strict=True):
        for unit in units if seen else ():
            frequencies[unit] += seen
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
    blocks = _token_blocks(corpus, analyses, index)
    counted = mapper(partial(counts.count, order=ORDER), blocks)
    estimated = estimate(counts.merge(counted), vocabulary, limits.renormalize)
    if estimated.used_fallback:
        warnings.warn(
            "the corpus is too small to estimate discounts; using fixed ones", stacklevel=2
        )
    ngrams = prune(estimated.ngrams, limits.max_ngrams)
    quantise(ngrams)
    return Grammar(tokens, ngrams, estimated.corrections, limits.renormalize)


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
    corpus: Corpus, analyses: Sequence[Sequence[Unit]], index: Mapping[Unit, int]
) -> Iterator[Array]:
    tokens = np.array(
        [index.get(unit) or index.get(unit.unknown, 0) for units in analyses for unit in units],
        np.int32,
    )
    sizes = np.fromiter(map(len, analyses), np.int32)
    starts = offsets(sizes)
    for block in corpus.blocks:
        yield tokens[ranges(starts[block], sizes[block])]
