"""Building a pinyin model: the keyboard's build, with syllables in place of letters."""

import logging
import math
from collections.abc import Mapping, Sequence

from keyfst import files
from keyfst.build.assemble import Grammar, assemble
from keyfst.build.from_arpa import read_grammar
from keyfst.build.grammar import Limits, train_grammar
from keyfst.language import Language
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.units import RESERVED, Unit
from keyfst.lm_build.corpus import SENTENCE_END, index_words, read_blocks
from keyfst.lm_build.ngrams import END
from keyfst.lm_build.word_lists import mix
from keyfst.model.stored import StoredModel
from keyfst.pinyin import readings
from keyfst.pinyin.context import token_text
from keyfst.pinyin.dictionaries import Reading, read_dictionary

log = logging.getLogger(__name__)

LIST_WEIGHT = 0.1  # The unigram counts of jieba's dictionary, for each word of the corpus.
UNLISTED_COST = 6.0  # For a dictionary word that the language model lacks, on top of <unk>.
COMMON_CHARACTERS = range(0x4E00, 0x9FA6)


def build_from_text(
    texts: Sequence[files.StrPath], limits: Limits, dictionary: files.StrPath | None = None
) -> StoredModel:
    entries = read_dictionary(dictionary) if dictionary else {}
    log.info("Cutting the text into words")
    corpus = index_words(
        [word for word in readings.cut(block) if word == SENTENCE_END or not word.isspace()]
        for block in read_blocks(texts)
    )
    seen = dict(zip(corpus.words[1:], corpus.counts()[1:].tolist(), strict=True))
    listed, _ = mix([readings.dictionary()])
    weight = LIST_WEIGHT * sum(seen.values())
    priors = {Unit(word): weight * probability for word, probability in listed.items()}

    log.info("Estimating the language model")
    analyses = [[RESERVED[END]], *([Unit(token_text(word))] for word in seen)]
    grammar = train_grammar(corpus, analyses, priors, limits)
    return _pinyin_model(grammar, entries, seen, [*texts, *([dictionary] if dictionary else [])])


def build_from_arpa(arpa: files.StrPath, dictionary: files.StrPath | None = None) -> StoredModel:
    entries = read_dictionary(dictionary) if dictionary else {}
    return _pinyin_model(
        read_grammar(arpa), entries, {}, [arpa, *([dictionary] if dictionary else [])]
    )


def _pinyin_model(
    grammar: Grammar,
    entries: Mapping[str, Mapping[Reading, float]],
    frequencies: Mapping[str, float],
    sources: Sequence[files.StrPath],
) -> StoredModel:
    """The dictionary's readings come first, and pypinyin's fill the gaps."""
    log.info("Building the lexicon")
    known = {unit.text for unit in grammar.tokens}
    unlisted = sorted({*entries, *map(chr, COMMON_CHARACTERS)} - known)
    units = [*grammar.tokens, *map(Unit, unlisted)]
    missing = [unit.text for unit in units if not entries.get(unit.text)]
    entries = {
        **entries,
        **dict(zip(missing, readings.weighted_readings(missing, frequencies), strict=True)),
    }
    extra = UNLISTED_COST + math.log1p(len(unlisted)) / 2
    spellings = [
        Spelling(
            syllables, number, round(8 * (extra * (unit.text not in known) - math.log(share))) / 8
        )
        for number, unit in enumerate(units)
        for syllables, share in entries[unit.text].items()
    ]
    return assemble(grammar, units, spellings, Language.load("zh"), None, sources)
