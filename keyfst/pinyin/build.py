"""Building a pinyin model: the keyboard's build, with syllables in place of letters."""

import logging
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from keyfst import files
from keyfst.arrays import Array
from keyfst.build.assemble import Grammar, assemble
from keyfst.build.from_arpa import read_grammar
from keyfst.build.grammar import Limits, train_grammar
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import RESERVED, Unit
from keyfst.lm_build import counts
from keyfst.lm_build.corpus import Corpus, index_words
from keyfst.lm_build.frequencies import mix
from keyfst.lm_build.interpolate import interpolate
from keyfst.lm_build.ngrams import END, UNKNOWN, Ngrams
from keyfst.lm_build.prune import prune, quantise
from keyfst.lm_build.reading import read_blocks
from keyfst.lm_build.windows import Text
from keyfst.lm_build.word_lists import read_word_list
from keyfst.model.stored import StoredModel
from keyfst.pinyin import readings
from keyfst.pinyin.context import token_text, token_texts
from keyfst.pinyin.dictionaries import Shares, read_dictionary
from keyfst.pinyin.neighbours import character_model, stored_neighbours
from keyfst.pinyin.rules import is_han
from keyfst.pinyin.words import cut, known_words
from keyfst.text.tokens import SENTENCE_END

log = logging.getLogger(__name__)

# Unigram counts from jieba's dictionary and from the word lists, for each word of the corpus.
JIEBA_WEIGHT, LISTS_WEIGHT = 0.05, 0.2
UNLISTED_COST = 6.0  # For a dictionary word that the language model lacks, on top of <unk>.
READING_WEIGHT = 1.5  # The character model and the GPT know no readings, and dilute their costs.
ROOM = 3  # Until it is mixed and pruned for conversion, a model keeps so many times its n-grams.
# In pruning: n-grams that predict a mark, and trigrams, which hold less well in other text.
MARK_IMPORTANCE, LONG_IMPORTANCE = 0.1, 0.5


def build_from_text(
    texts: Sequence[files.StrPath],
    limits: Limits,
    dictionary: files.StrPath | None = None,
    word_lists: Sequence[files.StrPath] = (),
    mixed: Sequence[tuple[files.StrPath, float]] = (),
    character_ngrams: int = 0,
) -> StoredModel:
    """Each `mixed` text has a model of its own, over the same words, with a share of the whole."""
    shares = [1 - sum(share for _, share in mixed), *(share for _, share in mixed)]
    if not all(share > 0 for share in shares):
        raise InputError("the shares of mixed texts must be above 0, and together below 1")
    entries = read_dictionary(dictionary) if dictionary else {}
    listed = listed_units(word_lists)
    corpora = [cut_corpus(texts), *(cut_corpus([path]) for path, _ in mixed)]
    roomy = replace(limits, max_ngrams=ROOM * limits.max_ngrams)
    grammar = estimate(corpora[0], listed, roomy)
    others = (estimate(corpus, listed, roomy, grammar.tokens).ngrams for corpus in corpora[1:])
    typed = np.array([bool(is_han(unit.text)) for unit in grammar.tokens])
    grammar.ngrams = mixture([grammar.ngrams, *others], shares, limits.max_ngrams, typed)
    sources = [*texts, *(path for path, _ in mixed), *word_lists, dictionary]
    model = pinyin_model(grammar, entries, sources)
    if character_ngrams > 0:
        log.info("Estimating the models of characters and classes")
        each = [character_model(corpus) for corpus in corpora]
        typed = np.arange(each[0].vocabulary_size) != END
        characters = mixture(each, shares, character_ngrams, typed)
        pairs = _pairs(corpora[0], grammar.tokens)
        model.neighbours = stored_neighbours(grammar.tokens, pairs, characters, listed)
    return model


def build_from_arpa(arpa: files.StrPath, dictionary: files.StrPath | None = None) -> StoredModel:
    entries = read_dictionary(dictionary) if dictionary else {}
    return pinyin_model(read_grammar(arpa), entries, [arpa, dictionary])


def cut_corpus(texts: Sequence[files.StrPath]) -> Corpus:
    log.info("Cutting the text into words")
    return index_words(
        [word for word in cut(block) if word == SENTENCE_END or not word.isspace()]
        for block in read_blocks(texts)
    )


def listed_units(word_lists: Sequence[files.StrPath]) -> dict[Unit, float]:
    """Unigram counts, for each word of the corpus."""
    found: defaultdict[Unit, float] = defaultdict(float)
    groups = (JIEBA_WEIGHT, [known_words()]), (LISTS_WEIGHT, map(read_word_list, word_lists))
    for weight, lists in groups:
        for word, probability in mix(lists).items():
            if token_texts(word) == [word]:
                found[Unit(word)] += weight * probability
    return dict(found)


def estimate(
    corpus: Corpus, listed: Mapping[Unit, float], limits: Limits, tokens: Sequence[Unit] = ()
) -> Grammar:
    """With `tokens`, the vocabulary is exactly those."""
    log.info("Estimating the language model")
    size = int(corpus.counts().sum())
    priors = {unit: size * listed.get(unit, 0) for unit in tokens or listed}
    analyses = [[RESERVED[END]], *([*map(Unit, token_texts(word))] for word in corpus.words[1:])]
    if tokens:
        analyses = [[u if u in priors else RESERVED[UNKNOWN] for u in units] for units in analyses]
        priors = {unit: count + 0.01 for unit, count in priors.items()}  # None is impossible.
    return train_grammar(corpus, analyses, priors, limits)


def _pairs(corpus: Corpus, tokens: Sequence[Unit]) -> counts.Counts:
    index = {unit.text: number for number, unit in enumerate(tokens)}
    numbers = np.array([END, *(index.get(token_text(word), UNKNOWN) for word in corpus.words[1:])])
    return counts.Counts((Text.plain(numbers[block]) for block in corpus.blocks), 2)


def mixture(
    models: Sequence[Ngrams], shares: Sequence[float], max_ngrams: int, is_chinese: Array
) -> Ngrams:
    """Pruned for conversion. `is_chinese` marks the tokens that there is to choose among."""
    whole = interpolate(models, shares) if len(models) > 1 else models[0]
    importance = np.where(is_chinese[whole.token], 1, MARK_IMPORTANCE)
    importance[whole.parent > whole.vocabulary_size] *= LONG_IMPORTANCE
    ngrams = prune(whole, max_ngrams, importance)
    quantise(ngrams)
    return ngrams


def pinyin_model(
    grammar: Grammar, entries: Mapping[str, Shares], sources: Sequence[files.StrPath | None]
) -> StoredModel:
    """The dictionary's readings come first, and ours fill the gaps."""
    log.info("Building the lexicon")
    known = {unit.text for unit in grammar.tokens}
    unlisted = sorted({*entries, *readings.characters()} - known)
    units = [*grammar.tokens, *map(Unit, unlisted)]
    extra = UNLISTED_COST + math.log1p(len(unlisted)) / 2
    spellings = []
    for number, (text, _, _) in enumerate(units):
        for reading, share in (entries.get(text) or readings.shares_of(text)).items():
            cost = extra * (text not in known) - READING_WEIGHT * math.log(share)
            spellings.append(Spelling(reading, number, round(8 * cost) / 8))
    return assemble(grammar, units, spellings, Language.load("zh"), None, filter(None, sources))
