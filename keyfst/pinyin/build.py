"""Building a pinyin model: the keyboard's build, with syllables in place of letters."""

import logging
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from keyfst import files
from keyfst.build.assemble import Grammar, assemble
from keyfst.build.from_arpa import read_grammar
from keyfst.build.grammar import Limits, train_grammar
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import RESERVED, Unit
from keyfst.lm_build.corpus import Corpus, index_words, read_blocks
from keyfst.lm_build.frequencies import mix
from keyfst.lm_build.interpolate import interpolate
from keyfst.lm_build.ngrams import END, UNKNOWN
from keyfst.lm_build.prune import prune, quantise
from keyfst.lm_build.word_lists import read_word_list
from keyfst.model.stored import StoredModel
from keyfst.pinyin import readings
from keyfst.pinyin.context import token_texts
from keyfst.pinyin.dictionaries import Shares, read_dictionary
from keyfst.pinyin.words import cut, known_words
from keyfst.text.tokens import SENTENCE_END

log = logging.getLogger(__name__)

# Unigram counts from jieba's dictionary and from the word lists, for each word of the corpus.
JIEBA_WEIGHT, LISTS_WEIGHT = 0.05, 0.2
UNLISTED_COST = 6.0  # For a dictionary word that the language model lacks, on top of <unk>.
ROOM_BEFORE_MIXING = 3  # Each model of a mixture keeps this many times the final n-grams.


def build_from_text(
    texts: Sequence[files.StrPath],
    limits: Limits,
    dictionary: files.StrPath | None = None,
    word_lists: Sequence[files.StrPath] = (),
    mixed: Sequence[tuple[files.StrPath, float]] = (),
) -> StoredModel:
    """Each `mixed` text has a model of its own, over the same words, with a share of the whole."""
    shares = [1 - sum(share for _, share in mixed), *(share for _, share in mixed)]
    if not all(share > 0 for share in shares):
        raise InputError("the shares of mixed texts must be above 0, and together below 1")
    entries = read_dictionary(dictionary) if dictionary else {}
    listed = listed_units(word_lists)
    roomy = replace(limits, max_ngrams=limits.max_ngrams * (ROOM_BEFORE_MIXING if mixed else 1))
    grammar = estimate(cut_corpus(texts), listed, roomy)
    if mixed:
        others = [estimate(cut_corpus([path]), listed, roomy, grammar.tokens) for path, _ in mixed]
        log.info("Mixing the language models")
        mixture = interpolate([each.ngrams for each in (grammar, *others)], shares)
        grammar.ngrams = prune(mixture, limits.max_ngrams)
        quantise(grammar.ngrams)
    sources = [*texts, *(path for path, _ in mixed), *word_lists, dictionary]
    return pinyin_model(grammar, entries, sources)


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
    counts: defaultdict[Unit, float] = defaultdict(float)
    groups = (JIEBA_WEIGHT, [known_words()]), (LISTS_WEIGHT, map(read_word_list, word_lists))
    for weight, lists in groups:
        for word, probability in mix(lists).items():
            if token_texts(word) == [word]:
                counts[Unit(word)] += weight * probability
    return dict(counts)


def estimate(
    corpus: Corpus, listed: Mapping[Unit, float], limits: Limits, tokens: Sequence[Unit] = ()
) -> Grammar:
    """With `tokens`, the vocabulary is exactly those."""
    log.info("Estimating the language model")
    size = sum(map(len, corpus.blocks))
    priors = {unit: size * listed.get(unit, 0) for unit in tokens or listed}
    analyses = [[RESERVED[END]], *([*map(Unit, token_texts(word))] for word in corpus.words[1:])]
    if tokens:
        analyses = [[u if u in priors else RESERVED[UNKNOWN] for u in units] for units in analyses]
        priors = {unit: count + 0.01 for unit, count in priors.items()}  # None is impossible.
    return train_grammar(corpus, analyses, priors, limits)


def pinyin_model(
    grammar: Grammar, entries: Mapping[str, Shares], sources: Sequence[files.StrPath | None]
) -> StoredModel:
    """The dictionary's readings come first, and ours fill the gaps."""
    log.info("Building the lexicon")
    known = {unit.text for unit in grammar.tokens}
    unlisted = sorted({*entries, *readings.characters()} - known)
    units = [*grammar.tokens, *map(Unit, unlisted)]
    extra = UNLISTED_COST + math.log1p(len(unlisted)) / 2
    spellings = [
        Spelling(reading, number, round(8 * (extra * (text not in known) - math.log(share))) / 8)
        for number, (text, _, _) in enumerate(units)
        for reading, share in (entries.get(text) or readings.shares_of(text)).items()
    ]
    return assemble(grammar, units, spellings, Language.load("zh"), None, filter(None, sources))
