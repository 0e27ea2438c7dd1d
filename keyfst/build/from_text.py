"""Building a keyboard model from running text and word lists."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from keyfst import files
from keyfst.build.assemble import keyboard_model
from keyfst.build.grammar import Limits, train_grammar
from keyfst.build.material import Material, Source, Sources, read_material
from keyfst.build.mistakes import stored_mistakes
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon.annotate import Annotator
from keyfst.lexicon.learn_parts import learn_compounding
from keyfst.lexicon.rare_words import rare_words
from keyfst.lexicon.units import HYPHEN, NUMBER_TEXT, RESERVED, UNKNOWN_TEXT, Unit, is_word
from keyfst.lm_build.corpus import Corpus
from keyfst.lm_build.frequencies import as_unigrams
from keyfst.lm_build.ngrams import END
from keyfst.lm_build.progress import FINISH
from keyfst.lm_build.workspace import Workspace
from keyfst.model.stored import StoredModel

log = logging.getLogger(__name__)

# Against a corpus's words, how much the lists count when parts are learned.
LIST_SHARE_FOR_PARTS = 0.3
# What a listed compound adds to the counts of its parts; one of the corpus that stays whole adds 1.
LISTED_PART_COUNT = 0.3
# So that even a corpus that shows no compound expects some, by binding type.
NEW_PART_COUNTS = {(0, 1): 10, (1, 1): 4, (1, 0): 8}
WHOLE_SHARE = 0.7  # What each sight of a compound that is split adds to its count as a whole.
WORDS_FOR_UNIT, FEWEST_WORDS = 3, 100_000
FORMS_FOR_UNIT = 10  # How many more of a dictionary's forms the lexicon may hold.
UNLISTED_SHARE = 0.05  # Of running words, where no text tells how many are outside the lists.
MEASURE_SHARE = 0.0005  # Of what follows a number, for each unit of measure.


@dataclass(frozen=True)
class Settings(Limits):
    subwords: bool = True
    annotated: bool = False  # The corpus is already written in units.
    whole_count: int = 5  # Compounds seen this often stay whole, and keep the n-grams' reach.
    list_weight: float = 0.1  # The word lists' unigram counts, for each word of the corpus.

    @property
    def most_words(self) -> int:
        """Rarer words than so many cannot become units. They only lend their parts to n-grams."""
        return max(WORDS_FOR_UNIT * self.max_units, FEWEST_WORDS)


def build_model(
    texts: Sequence[Source],
    language: Language,
    settings: Settings = Settings(),
    word_lists: Sequence[Source] = (),
    vocabulary: files.StrPath | None = None,
    workspace: Workspace | None = None,
    dictionaries: Sequence[files.StrPath] = (),
    held_out: Sequence[files.StrPath] = (),
    misspellings: Sequence[files.StrPath] = (),
) -> StoredModel:
    """Build a model; `.save(path)` writes it.

    Words outside `vocabulary` are never suggested. `dictionaries` tell words from typos. The texts
    and lists that have no weight get one by how well they predict `held_out`.
    """
    sources = Sources(texts, word_lists, vocabulary, dictionaries, held_out, misspellings)
    material = read_material(sources, language, settings.annotated, workspace, settings.most_words)
    return model_of(material, settings)


def model_of(material: Material, settings: Settings) -> StoredModel:
    corpus, language = material.corpus, material.language
    seen = dict(zip(corpus.words[1:], corpus.counts()[1:].tolist(), strict=True))
    # In a large corpus, many a common compound finds no room among the units. It is split too.
    left_out = sorted(seen.values(), reverse=True)[settings.max_units :][:1]
    settings = replace(settings, whole_count=max(settings.whole_count, 1 + sum(left_out)))
    corpus.workspace.tidy()
    listed = as_unigrams(material.listed)

    decompounder = None
    if language.compounding:
        log.info("Learning the parts of compounds")
        language, decompounder = learn_compounding(_frequencies(seen, listed), language)
    annotator = Annotator(
        decompounder if settings.subwords and not settings.annotated else None,
        language.compounding.links if language.compounding else (),
        dict.fromkeys(map(str.lower, material.curated)),
        language.context_marks.split(),
    )
    if settings.annotated:
        analyses = [[RESERVED[END]], *([Unit.parse(word)] for word in seen)]
        _check_bindings(corpus, [units[0] for units in analyses])
    else:
        whole = settings.whole_count
        analyses = [[RESERVED[END]], *(annotator.units(w, n >= whole) for w, n in seen.items())]
    priors = _prior_counts(seen, analyses, listed, annotator, settings)
    priors |= {word: priors.get(word, 0) + 1 for word in map(Unit, language.elisions.split())}
    pairs = [*_measure_pairs(seen, language), *material.pairs]
    del seen, listed

    log.info("Estimating the language model")
    grammar = train_grammar(
        corpus,
        analyses,
        priors,
        settings,
        word_weights=material.weights,
        analyse_rare=annotator.units,
        pairs=pairs,
        marks=annotator.marks,
    )
    del analyses, priors
    log.info("Building the lexicon")
    corpus.workspace.progress.advance(FINISH, 0)
    corpus.workspace.tidy()
    forms = rare_words(material.forms, grammar.tokens, FORMS_FOR_UNIT * settings.max_units)
    stored = keyboard_model(grammar, language, decompounder, material.sources, forms)
    if material.typos or material.misspellings:
        texts = stored.units.unpack().texts
        stored.mistakes = stored_mistakes(
            texts, material.right, material.typos, material.misspellings
        )
    corpus.workspace.tidy()
    return stored


def _frequencies(seen: Mapping[str, int], listed: Mapping[str, float]) -> dict[str, float]:
    total = sum(seen.values())
    frequencies: defaultdict[str, float] = defaultdict(float)
    for word, probability in listed.items():
        frequencies[word.lower()] += LIST_SHARE_FOR_PARTS * probability
    for word, count in seen.items():
        if count:
            frequencies[word.lower()] += count / total
    return frequencies


def _measure_pairs(seen: Mapping[str, int], language: Language) -> list[tuple[Unit, Unit]]:
    """Any unit of measure may follow a number, though a corpus shows few of them."""
    numbers = sum(count for word, count in seen.items() if word[0].isdigit())
    pairs = [(Unit(NUMBER_TEXT), Unit(measure)) for measure in language.measures.split()]
    return pairs * round(MEASURE_SHARE * numbers)


def _prior_counts(
    seen: Mapping[str, int],
    analyses: Sequence[Sequence[Unit]],
    listed: Mapping[str, float],
    annotator: Annotator,
    settings: Settings,
) -> dict[Unit, float]:
    """Unigram counts for listed words, and for the parts of compounds that stay whole."""
    priors: defaultdict[Unit, float] = defaultdict(float)
    # A list outweighs a corpus that is smaller than it.
    weight = max(settings.list_weight * sum(seen.values()), len(listed))
    for word, probability in listed.items():
        if is_word(word) and (not annotator.curated or word.lower() in annotator.curated):
            priors[Unit(word)] += weight * probability
    if not any(map(is_word, seen)):
        priors[Unit(UNKNOWN_TEXT)] += UNLISTED_SHARE * weight
    if annotator.decompounder:
        whole = {word: 1.0 for word, count in seen.items() if count >= settings.whole_count}
        whole |= {word: LISTED_PART_COUNT for word in listed if word not in seen}
        for word, share in whole.items():
            parts = annotator.units(word)
            for unit in parts if len(parts) > 1 else ():
                priors[unit] += share
        # A swipe finds a rare compound more easily whole.
        for (word, count), units in zip(seen.items(), analyses[1:], strict=True):
            if len(units) > 1 and len(one := annotator.units(word, keep_whole=True)) == 1:
                priors[one[0]] += WHOLE_SHARE * count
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
