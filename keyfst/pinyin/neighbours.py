"""Estimating the character model, classes and biases that native/model/neighbours.h describes."""

from collections.abc import Mapping, Sequence

import numpy as np

from keyfst._native import CHARACTER_COUNT, FIRST_CHARACTER, FIRST_CHARACTER_TOKEN, NEIGHBOUR_STEP
from keyfst.arrays import Array, gathered, offsets
from keyfst.lexicon.units import Unit
from keyfst.lm_build import counts
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import END, UNKNOWN, Ngrams
from keyfst.lm_build.windows import Text
from keyfst.model.packing import Integers
from keyfst.model.stored import StoredNeighbours, StoredNgrams
from keyfst.pinyin.classes import word_classes
from keyfst.pinyin.context import CHARACTERS
from keyfst.pinyin.words import parts_of_speech

# A word's bias takes back most of what the character model charges for it alone, since the word
# model knows that better, and adds some of its cost in the word lists. Fitted on development cases.
ALONE_WEIGHT, LISTED_WEIGHT, EACH_WORD = -0.22, 0.28, 0.1
LEAST_LISTED = 4e-8
FLATTENING = 0.6  # Of the counts of pairs: many different neighbours say more than one frequent.


def character_model(corpus: Corpus) -> Ngrams:
    """Unpruned."""
    tokens, sizes = _character_tokens(corpus.words)

    def spelled(words: Array) -> Text:
        text = gathered(tokens, sizes, words)
        return Text.plain(text[(text != END) | (np.roll(text, 1) != END)])

    vocabulary = Vocabulary.plain(FIRST_CHARACTER_TOKEN + CHARACTER_COUNT, UNKNOWN)
    return estimate(counts.Counts(map(spelled, corpus.blocks), 1 + CHARACTERS), vocabulary).ngrams


def _character_tokens(words: Sequence[str]) -> tuple[Array, Array]:
    """All words' characters, with </s> for any that is not Chinese; and each word's length."""
    codes = np.frombuffer("".join(words).encode("utf-32-le"), "<i4") - FIRST_CHARACTER
    tokens = np.where((codes >= 0) & (codes < CHARACTER_COUNT), FIRST_CHARACTER_TOKEN + codes, END)
    return tokens, np.fromiter(map(len, words), np.int32)


def stored_neighbours(
    tokens: Sequence[Unit], pairs: counts.Counts, characters: Ngrams, listed: Mapping[Unit, float]
) -> StoredNeighbours:
    """`pairs` has the corpus's bigrams."""
    texts, tags = [token.text for token in tokens], parts_of_speech()
    _, kinds = np.unique(
        [f"{tags.get(text)} {len(text) > 1} {text.isascii()}" for text in texts],
        return_inverse=True,
    )
    first, second, times = map(np.concatenate, zip(*pairs.bigrams(), strict=True))
    leading, following, costs = word_classes(
        first, second, times.astype(float) ** FLATTENING, kinds
    )
    shares = np.array([listed.get(token, 0) for token in tokens]) / sum(listed.values())
    bias = _bias(texts, characters, -np.log(shares + LEAST_LISTED))
    return StoredNeighbours(
        StoredNgrams.pack(characters),
        # As signed bytes, they are stored in one.
        *(Integers.pack(classes.astype(np.int8)) for classes in (leading, following)),
        *(Integers.pack(_in_steps(each)) for each in (bias, costs.ravel())),
    )


def with_words(
    old: StoredNeighbours, characters: Ngrams, words: Sequence[str], costs: Array
) -> StoredNeighbours:
    """For a model with further tokens, of these unigram costs. They get the classes of <unk>."""
    leading, following = (
        Integers.pack(np.append(classes, np.full(len(words), classes[UNKNOWN])))
        for classes in (old.leading.unpack(), old.following.unpack())
    )
    bias = Integers.pack(np.append(old.bias.unpack(), _in_steps(_bias(words, characters, costs))))
    return StoredNeighbours(
        StoredNgrams.pack(characters), leading, following, bias, old.class_pairs
    )


def _bias(texts: Sequence[str], characters: Ngrams, listed_costs: Array) -> Array:
    return ALONE_WEIGHT * _costs_alone(texts, characters) + LISTED_WEIGHT * listed_costs + EACH_WORD


def _costs_alone(texts: Sequence[str], characters: Ngrams) -> Array:
    tokens, sizes = _character_tokens(texts)
    tokens[tokens == END] = UNKNOWN
    starts, costs = offsets(sizes), np.zeros(len(texts))
    histories = np.zeros(len(texts), np.int64)
    for at in range(sizes.max(initial=0)):
        going = np.flatnonzero(sizes > at)
        cost, histories[going] = characters.follow(histories[going], tokens[starts[going] + at])
        costs[going] += cost
    return costs


def _in_steps(costs: Array) -> Array:
    return np.round(costs / NEIGHBOUR_STEP).clip(-128, 127)
