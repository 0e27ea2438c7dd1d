"""From a corpus of words to a pruned language model over units."""

import warnings
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from keyfst.build.assemble import Grammar
from keyfst.build.token_text import Analyse, TokenText
from keyfst.errors import InputError
from keyfst.lexicon.units import RESERVED, Unit, is_word, sort_key
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.counts import Counts
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.progress import COUNT, FINISH, LOOK_UP, PRUNE, READ, SORT, Pass
from keyfst.lm_build.prune import prune, quantise, recompute_backoffs
from keyfst.lm_build.restraint import ROOM, restrain
from keyfst.lm_build.weighting import WordWeights
from keyfst.lm_build.word_classes import ClassModel, cluster

MAX_UNITS, MAX_ORDER, MAX_CLASSES = 2_000_000, 5, 300
PLACEHOLDER_COUNT = 0.5  # So that none is impossible.


@dataclass(frozen=True)
class Limits:
    max_units: int = 150_000
    max_ngrams: int = 1_500_000  # Of all orders together.
    renormalize: bool = True
    order: int = 3
    word_classes: int = 0  # How many to learn, for smoothing.

    def __post_init__(self) -> None:
        if not 10 <= self.max_units <= MAX_UNITS or self.max_ngrams < 10:
            raise InputError(f"choose 10 to {MAX_UNITS:,} units, and at least 10 n-grams")
        if not 2 <= self.order <= MAX_ORDER:
            raise InputError(f"choose an order from 2 to {MAX_ORDER}")
        if not 0 <= self.word_classes <= MAX_CLASSES:
            raise InputError(f"choose 0 to {MAX_CLASSES} word classes")

    @property
    def passes(self) -> list[Pass]:
        """Those that a build makes, for a progress bar."""
        passes = [READ, SORT, COUNT, PRUNE, *[LOOK_UP] * 3, FINISH]
        return passes + [SORT, COUNT, *[LOOK_UP] * (self.order + 2)] * bool(self.word_classes)


def train_grammar(
    corpus: Corpus,
    analyses: Sequence[Sequence[Unit]],
    prior_counts: Mapping[Unit, float],
    limits: Limits,
    *,
    word_weights: WordWeights | None = None,
    analyse_rare: Analyse = lambda word: [Unit(word)],
    pairs: Sequence[tuple[Unit, Unit]] = (),
    marks: Container[str] = (),
) -> Grammar:
    """`analyses` has the units of each of the corpus's words, and `analyse_rare` finds any other's.

    `word_weights` says how much each word counts in each source. `pairs` count as if they were
    seen, and `marks` are the units that typists may leave out.
    """
    weights = word_weights or WordWeights(corpus)
    frequencies = Counter(prior_counts)
    frequencies.update(unit for _, unit in pairs)
    for units, weight in zip(analyses, weights.totals.tolist(), strict=True):
        for unit in units if weight else ():
            frequencies[unit] += weight
    tokens = _vocabulary(frequencies, min(limits.max_units, limits.max_ngrams))
    del frequencies
    index = {unit: number for number, unit in enumerate(tokens)}
    vocabulary = Vocabulary(
        np.array([unit.left for unit in tokens]),
        np.array([unit.right for unit in tokens]),
        np.array([index[unit.unknown] for unit in tokens]),
        np.array([prior_counts.get(u, 0) + PLACEHOLDER_COUNT * u.is_placeholder for u in tokens]),
    )
    text = TokenText(corpus, analyses, analyse_rare, index, weights)
    is_mark = np.array([unit.text in marks for unit in tokens])
    known_pairs = [(index[a], index[b]) for a, b in pairs if a in index and b in index]
    corpus.workspace.tidy()
    counted = Counts(text, limits.order, np.flatnonzero(is_mark), known_pairs, corpus.workspace)
    estimated = estimate(counted, vocabulary, limits.renormalize)
    if estimated.used_fallback and any(map(is_word, corpus.words)):
        warnings.warn(
            "the corpus is too small to estimate discounts; using fixed ones", stacklevel=2
        )

    corpus.workspace.tidy()
    room = limits.max_ngrams - int(ROOM * limits.max_ngrams)
    if limits.word_classes:
        classes = cluster(counted, vocabulary, limits.word_classes, apart=is_mark)
        of_classes = Counts(
            (part._replace(tokens=classes.take(part.tokens)) for part in text),
            limits.order,
            np.flatnonzero(np.bincount(classes, ~is_mark) == 0),
            workspace=corpus.workspace,
        )
        model = ClassModel(classes, of_classes, estimated, vocabulary)
        ngrams = prune(model.mixed_into(estimated, room), room)
        recompute_backoffs(ngrams)
    else:
        ngrams = estimated.pruned(room)
    ngrams = restrain(ngrams, estimated, vocabulary, limits.max_ngrams)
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
        (unit for unit in frequencies if frequencies[unit] and not unit.is_placeholder),
        key=lambda unit: (-frequencies[unit], len(unit.text)),
    )
    room = max(size - len(RESERVED) - len(placeholders), 0)
    return [*RESERVED, *sorted([*placeholders, *ranked[:room]], key=sort_key)]
