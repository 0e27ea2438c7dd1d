"""Building a keyboard model from running text and word lists."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from keyfst import files
from keyfst.build.assemble import keyboard_model
from keyfst.build.grammar import Limits, Mapper, train_grammar
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon.annotate import Annotator
from keyfst.lexicon.learn_parts import learn_decompounder
from keyfst.lexicon.units import HYPHEN, RESERVED, Unit, is_word
from keyfst.lm_build import corpus as corpora
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.ngrams import END
from keyfst.lm_build.word_lists import mix, read_word_list
from keyfst.model.stored import StoredModel
from keyfst.text.tokens import tokeniser

log = logging.getLogger(__name__)

# Against a corpus's words, how much the lists count when parts are learned.
LIST_SHARE_FOR_PARTS = 0.3
# What each compound that the corpus does not show in parts adds to the counts of its parts.
PART_COUNT = 0.3
# So that even a corpus that shows no compound expects some, by binding type.
NEW_PART_COUNTS = {(0, 1): 10, (1, 1): 4, (1, 0): 8}
# A second casing of a listed word counts only if it has this share of the word's uses.
CASING_SHARE = 0.35


@dataclass(frozen=True)
class Settings(Limits):
    subwords: bool = True
    annotated: bool = False  # The corpus is already written in units.
    whole_count: int = 30  # Compounds seen this often stay whole, and keep the trigram's reach.
    list_weight: float = 0.1  # The word lists' unigram counts, for each word of the corpus.


def build_model(
    texts: Sequence[files.StrPath],
    language: Language,
    settings: Settings = Settings(),
    word_lists: Sequence[files.StrPath] = (),
    vocabulary: files.StrPath | None = None,
    mapper: Mapper = map,
) -> StoredModel:
    """Build a model; `.save(path)` writes it. Words outside `vocabulary` are never suggested."""
    lists = [read_word_list(path) for path in word_lists]
    curated = dict.fromkeys(read_word_list(vocabulary), 1.0) if vocabulary else {}
    listed, casings = mix([*lists, curated] if curated else lists)
    del lists

    log.info("Reading the text")
    split = corpora.ANNOTATED_UNITS.findall if settings.annotated else tokeniser(language).terms
    corpus = corpora.index_words(map(split, corpora.read_blocks(texts)))
    if not settings.annotated:
        corpora.undo_sentence_case(corpus, language, casings)
    seen = dict(zip(corpus.words[1:], corpus.counts()[1:].tolist(), strict=True))

    rules, decompounder = language.compounding, None
    if rules:
        log.info("Learning the parts of compounds")
        decompounder = learn_decompounder(_frequencies(seen, listed), rules)
    annotator = Annotator(
        decompounder if settings.subwords and not settings.annotated else None,
        rules.links if rules else (),
        dict.fromkeys(map(str.lower, curated)),
    )
    if settings.annotated:
        analyses = [[RESERVED[END]], *([Unit.parse(word)] for word in seen)]
        _check_bindings(corpus, [units[0] for units in analyses])
    else:
        whole = settings.whole_count
        analyses = [[RESERVED[END]], *(annotator.units(w, n >= whole) for w, n in seen.items())]
    priors = _prior_counts(seen, _with_case(listed, casings, seen), annotator, settings)
    del seen, listed, casings

    log.info("Estimating the language model")
    grammar = train_grammar(corpus, analyses, priors, settings, mapper)
    del corpus, analyses, priors
    log.info("Building the lexicon")
    sources = [*texts, *word_lists, *([vocabulary] if vocabulary else [])]
    return keyboard_model(grammar, language, decompounder, sources)


def _frequencies(seen: Mapping[str, int], listed: Mapping[str, float]) -> dict[str, float]:
    total = sum(seen.values())
    frequencies = defaultdict(float, {w: LIST_SHARE_FOR_PARTS * p for w, p in listed.items()})
    for word, count in seen.items():
        if count:
            frequencies[word.lower()] += count / total
    return frequencies


def _with_case(
    listed: Mapping[str, float], casings: Mapping[str, float], seen: Mapping[str, int]
) -> dict[str, float]:
    """Share each listed word among its casings. The corpus's count most: lists see openers too."""
    votes: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for word, count in seen.items():
        if count and word.lower() in listed:
            votes[word.lower()][word] = count
    for word, weight in casings.items():
        forms = votes[word.lower()]
        forms[word] = forms.get(word, 0) + weight / listed[word.lower()] * (
            1.2 if word.islower() else 1
        )
    cased = {}
    for lower, probability in listed.items():
        forms = votes.get(lower) or {lower: 1}
        least = CASING_SHARE * max(forms.values())
        kept = {w: v for w, v in forms.items() if v > 2 * least or seen.get(w, 0) > least}
        total = sum(kept.values())
        cased.update({word: probability * vote / total for word, vote in kept.items()})
    return cased


def _prior_counts(
    seen: Mapping[str, int], listed: Mapping[str, float], annotator: Annotator, settings: Settings
) -> dict[Unit, float]:
    """Unigram counts for listed words, and for the parts of compounds that stay whole."""
    priors: defaultdict[Unit, float] = defaultdict(float)
    # A list outweighs a corpus that is smaller than it.
    weight = max(settings.list_weight * sum(seen.values()), len(listed))
    for word, probability in listed.items():
        if is_word(word) and (not annotator.curated or word.lower() in annotator.curated):
            priors[Unit(word)] += weight * probability
    if annotator.decompounder:
        whole = [word for word, count in seen.items() if count >= settings.whole_count]
        for word in whole + [word for word in listed if word not in seen]:
            units = annotator.units(word)
            for unit in units if len(units) > 1 else ():
                priors[unit] += PART_COUNT
        for binding, count in NEW_PART_COUNTS.items():
            priors[Unit("", *binding).unknown] += count
        priors[Unit(HYPHEN, left=1)] += 1 + len(seen) / 100  # As in "Bewerbungs-PDF".
    return priors


def _check_bindings(corpus: Corpus, units: Sequence[Unit]) -> None:
    left, right = np.array([(unit.left, unit.right) for unit in units]).T
    for block in corpus.blocks:
        for at in np.flatnonzero(left[block] != right[np.roll(block, 1)])[:1]:
            pair = f"{units[block[at - 1]]} {units[block[at]]}"
            raise InputError(f"the corpus holds {pair!r}; give neighbours the same binding class")
