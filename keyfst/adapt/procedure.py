"""Estimating a small model of the text, choosing its share, and mixing it in."""

import logging
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from keyfst import files
from keyfst.adapt.base import Base
from keyfst.arrays import Array, gathered
from keyfst.errors import InputError
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import HYPHEN, Unit
from keyfst.lm_build import windows
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.counts import Counts
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.mixing import mixed_in, with_tokens
from keyfst.lm_build.ngrams import BEGIN, END, UNKNOWN, Ngrams
from keyfst.lm_build.prune import quantise
from keyfst.model.stored import StoredModel

log = logging.getLogger(__name__)

# Held-out lines would often choose more than the last, at the expense of every other subject.
WEIGHTS = np.arange(0.05, 0.41, 0.05)
SMALL_TEXT_WEIGHT, FEWEST_SENTENCES = 0.1, 30
HELD_OUT_EVERY, RUNS = 10, 100  # Runs of sentences, since neighbours are more alike than others.
NEW_TOKEN_COST = 12.0  # In the old model, on top of <unk>.
MAX_NGRAMS = 2_000_000  # That the text may add.


@dataclass
class Text:
    """What is mixed in."""

    sources: Sequence[files.StrPath]
    corpus: Corpus
    analyses: Sequence[Sequence[Unit]]  # For each of the corpus's words.
    spell: Callable[[Sequence[Unit]], Iterable[Spelling]]
    parts: Mapping[Unit, float] = field(default_factory=dict)  # Counts from outside the text.
    marks: Container[str] = ()  # That typists may leave out.


@dataclass
class Gain:
    """On held-out sentences, before and after."""

    words: int
    perplexity: tuple[float, float]  # Of the words that the old model knows.
    unknown: tuple[float, float]  # In percent.


@dataclass
class Adapted:
    model: StoredModel
    weight: float
    gain: Gain | None  # None if the text is too short to hold any of it out.
    new_words: list[str]
    typos: dict[str, str] = field(default_factory=dict)  # Each with what it was read as.


def mix(base: Base, text: Text, weight: float | None = None) -> Adapted:
    if weight is not None and not 0 < weight < 1:
        raise InputError("the text's weight must be above 0 and below 1; try 0.3")
    added, spellings = _new_tokens(base, text)
    token_of = base.token_of | {unit: len(base.tokens) + at for at, unit in enumerate(added)}
    stand_ins = np.array([base.token_of[unit.unknown] for unit in added], int)
    old = with_tokens(base.ngrams, base.ngrams.cost[stand_ins + 1] + NEW_TOKEN_COST)
    estimator = _Estimator(old, token_of, text, base.model.info.renormalized)
    sentences = _as_tokens(text, token_of)

    log.info("Choosing the weight")
    weight, gain = _held_out(estimator, sentences, len(base.tokens), weight)
    log.info("Mixing the text in")
    ngrams = mixed_in(old, estimator.model_of(sentences), weight)
    quantise(ngrams)
    log.info("Packing the model")
    new_words = [
        unit.text for unit in added if unit.left == unit.right == 0 and unit.text != HYPHEN
    ]
    return Adapted(
        base.stored_with(added, spellings, ngrams, text.sources), weight, gain, new_words
    )


def _new_tokens(base: Base, text: Text) -> tuple[list[Unit], list[Spelling]]:
    """The units that the model lacks and has the symbols for, and their spellings."""
    wanted = {*text.parts, *(unit for units in text.analyses for unit in units)}
    units = sorted(u for u in wanted if u not in base.token_of and u.unknown in base.token_of)
    symbols = base.model.symbol_numbers
    spellings = [s for s in text.spell(units) if all(symbol in symbols for symbol in s.symbols)]
    numbers = {unit: at for at, unit in enumerate(dict.fromkeys(s.unit for s in spellings))}
    return [units[unit] for unit in numbers], [s._replace(unit=numbers[s.unit]) for s in spellings]


def _as_tokens(text: Text, token_of: Mapping[Unit, int]) -> Array:
    tokens = np.array([token_of.get(unit, UNKNOWN) for units in text.analyses for unit in units])
    sizes = np.fromiter(map(len, text.analyses), int)
    return gathered(tokens.astype(np.int32), sizes, np.concatenate(list(text.corpus.blocks)))


class _Estimator:
    """Makes models of text over the old model's vocabulary, which they back off to."""

    def __init__(
        self, old: Ngrams, token_of: Mapping[Unit, int], text: Text, renormalize: bool
    ) -> None:
        self.old, self._renormalize = old, renormalize
        texts, left, right = zip(*token_of, strict=True)
        self.is_mark = np.array([word in text.marks for word in texts])
        self._classes = np.array(left), np.array(right)
        self._parts = np.zeros(len(token_of))
        for unit, count in text.parts.items():
            if unit in token_of:
                self._parts[token_of[unit]] = count

    def model_of(self, sentences: Array) -> Ngrams:
        order = max(len(list(self.old.orders())), 2)
        counts = Counts([windows.Text.plain(sentences)], order, np.flatnonzero(self.is_mark))
        # What discounting frees would go to <unk>, and make every typo cheaper. The old model's
        # words get that much instead.
        distinct = 1 + len(np.unique(sentences))
        priors = distinct * np.exp(-self.old.cost[self.old.unigrams]) + self._parts
        vocabulary = Vocabulary(*self._classes, np.full(len(priors), BEGIN), priors + 1e-30)
        return estimate(counts, vocabulary, self._renormalize).pruned(len(priors) + MAX_NGRAMS)


def _held_out(
    estimator: _Estimator, sentences: Array, old_tokens: int, weight: float | None
) -> tuple[float, Gain | None]:
    """The weight, unless it is given, and what it gains."""
    number = np.cumsum(np.roll(sentences, 1) == END) - 1
    if number[-1] < FEWEST_SENTENCES:
        return weight or SMALL_TEXT_WEIGHT, None
    run = number // max(number[-1] // RUNS, 1)
    held = run % HELD_OUT_EVERY == HELD_OUT_EVERY - 1
    seen, tried = sentences[~held], sentences[held & ~estimator.is_mark[sentences]]
    was_known = (tried < old_tokens) & (tried != UNKNOWN)
    is_known = was_known | (np.isin(tried, seen) & (tried != UNKNOWN))
    old, new = (np.exp(-m.text_costs(tried)) for m in (estimator.old, estimator.model_of(seen)))

    def perplexity(share: float, scored: Array) -> float:
        return float(np.exp(-np.log((1 - share) * old + share * new)[scored].mean()))

    weight = weight or round(float(min(WEIGHTS, key=lambda share: perplexity(share, is_known))), 2)
    words = max(int((tried != END).sum()), 1)
    unknown = [100 * int((~known).sum()) / words for known in (was_known, is_known)]
    perplexities = perplexity(0, was_known), perplexity(weight, was_known)
    return weight, Gain(words, perplexities, (unknown[0], unknown[1]))
