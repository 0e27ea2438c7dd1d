"""Adapting a pinyin model: its words, their readings and its character model."""

import math
from collections.abc import Iterator, Sequence

from keyfst import files
from keyfst.adapt.base import Base
from keyfst.adapt.procedure import MAX_NGRAMS, Adapted, Text, mix
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import RESERVED, Unit
from keyfst.lm_build.corpus import index_words
from keyfst.lm_build.mixing import mixed_in
from keyfst.lm_build.ngrams import END
from keyfst.lm_build.prune import prune, quantise, recompute_backoffs
from keyfst.lm_build.reading import read_blocks
from keyfst.model import Model
from keyfst.pinyin import readings
from keyfst.pinyin.build import READING_WEIGHT
from keyfst.pinyin.context import token_texts
from keyfst.pinyin.neighbours import character_model, with_words
from keyfst.pinyin.rules import is_han
from keyfst.pinyin.words import cut
from keyfst.text.tokens import SENTENCE_END

NEW_WORD_USES = 2  # jieba's guess at a word counts if the text repeats it.


def adapt(
    texts: Sequence[files.StrPath], model: files.StrPath | Model = "zh", weight: float | None = None
) -> Adapted:
    """As `keyfst.adapt.adapt`, for a pinyin model."""
    corpus = index_words(
        [w for w in cut(block, guess_new_words=True) if w == SENTENCE_END or not w.isspace()]
        for block in read_blocks(texts)
    )
    base, analyses = Base(Model.of(model)), [[RESERVED[END]]]
    for word, count in zip(corpus.words[1:], corpus.counts()[1:].tolist(), strict=True):
        is_whole = count >= NEW_WORD_USES or Unit(word) in base.token_of
        parts = [word] if is_whole else cut(word)
        analyses.append([Unit(text) for part in parts for text in token_texts(part)])
    adapted = mix(base, Text(texts, corpus, analyses, _spellings), weight)

    if old := base.stored.neighbours:
        own = prune(character_model(corpus), MAX_NGRAMS)
        recompute_backoffs(own)
        characters = mixed_in(old.characters.unpack(), own, adapted.weight)
        quantise(characters)
        costs = adapted.model.language.unigram_costs.unpack()
        added = slice(len(base.tokens), len(costs))
        words = adapted.model.units.unpack().texts[added]
        adapted.model.neighbours = with_words(old, characters, words, costs[added])
    return adapted


def _spellings(units: Sequence[Unit]) -> Iterator[Spelling]:
    for number, unit in enumerate(units):
        if is_han(unit.text):
            for reading, share in readings.shares_of(unit.text).items():
                yield Spelling(reading, number, round(-8 * READING_WEIGHT * math.log(share)) / 8)
