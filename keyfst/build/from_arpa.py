"""Building a keyboard model around a language model that was estimated elsewhere."""

import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from keyfst import files
from keyfst.build.assemble import Grammar, keyboard_model
from keyfst.build.lists import WordLists
from keyfst.build.material import Source, Weighted
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon.learn_parts import learn_compounding
from keyfst.lexicon.rare_words import rare_words
from keyfst.lexicon.units import Unit, is_word
from keyfst.lm_build import prune
from keyfst.lm_build.arpa import read_arpa
from keyfst.lm_build.frequencies import Frequencies, as_unigrams
from keyfst.lm_build.mixing import with_tokens
from keyfst.lm_build.ngrams import NEVER
from keyfst.model import Model
from keyfst.model.stored import StoredModel

# The share of words in capitals above which a file has no case. Fillers such as !sil are the rest.
SHOUTING = 0.9
# The share of its uses for which a word must have a capital, to be given one.
USUALLY = 0.9
LIST_SHARE = 0.1  # Of the unigrams, for all word lists together.
COMMONEST_NEW = 1e-4


def read_grammar(path: files.StrPath, renormalize: bool = True) -> Grammar:
    ngrams, names = read_arpa(path)
    tokens = [Unit.parse(name) for name in names]
    left_classes = np.array([unit.left for unit in tokens])
    corrections = prune.renormalize(ngrams, left_classes) if renormalize else []
    return Grammar(tokens, ngrams, corrections, renormalize)


def import_arpa(
    path: files.StrPath,
    language: Language,
    renormalize: bool = True,
    word_lists: Sequence[Source] = (),
) -> StoredModel:
    """A model from an ARPA file of whole words or annotated units, and any word lists."""
    lists = [*map(Weighted.of, word_lists)]
    listings = WordLists([source.path for source in lists], language)
    grammar = read_grammar(path, renormalize)
    if _is_all_capitals(grammar.tokens):
        warnings.warn(f"{path} is all in capitals; its words get their usual case", stacklevel=2)
        grammar.tokens = _recased(grammar.tokens, _capitalised_words(language))
    if lists:
        _add_words(grammar, _listed(lists, listings.frequencies()))
    language = listings.language
    decompounder = None
    if language.compounding:
        probabilities = np.exp(-grammar.ngrams.cost[grammar.ngrams.unigrams]).tolist()
        frequencies: dict[str, float] = {}
        for unit, probability in zip(grammar.tokens, probabilities, strict=True):
            if unit.left == unit.right == 0:
                lower = unit.text.lower()
                frequencies[lower] = frequencies.get(lower, 0) + probability
        language, decompounder = learn_compounding(frequencies, language)
    forms = rare_words(listings.forms, grammar.tokens, len(listings.forms))
    return keyboard_model(grammar, language, decompounder, [path, *(s.path for s in lists)], forms)


def _listed(lists: Sequence[Weighted], frequencies: Sequence[Frequencies]) -> dict[str, float]:
    mixed: defaultdict[str, float] = defaultdict(float)
    for (_, weight), listed in zip(lists, frequencies, strict=True):
        for word, share in listed.shares.items():
            if is_word(word):
                mixed[word] += share * (weight or 1)
    if not mixed:
        raise InputError("the lists hold no words; give one on each line", lists[0].path)
    return as_unigrams(mixed)


def _add_words(grammar: Grammar, listed: Mapping[str, float]) -> None:
    """The lists take a share of the unigrams. A word that the file has keeps the file's case."""
    ngrams, tokens = grammar.ngrams, grammar.tokens
    ranked = np.argsort(-ngrams.cost[ngrams.unigrams], kind="stable").tolist()
    whole = [(tokens[n].text, n) for n in ranked if tokens[n].left == tokens[n].right == 0]
    known = {text.lower(): number for text, number in whole} | dict(whole)
    new = [word for word in listed if word not in known and word.lower() not in known]
    known |= {word: number for number, word in enumerate(new, len(tokens))}
    tokens += map(Unit, new)
    ngrams = grammar.ngrams = with_tokens(ngrams, np.full(len(new), np.inf))
    old = np.exp(-ngrams.cost[ngrams.unigrams])
    opens_word = np.array([unit.left == 0 for unit in tokens])
    numbers = [known[word if word in known else word.lower()] for word in listed]
    shares = np.bincount(numbers, list(listed.values()), len(tokens)) * old[opens_word].sum()
    # A short list's words are not common for being few.
    mean = old * (1 - LIST_SHARE * opens_word) + np.minimum(
        LIST_SHARE * shares, old + COMMONEST_NEW
    )
    mean[opens_word] *= old[opens_word].sum() / mean[opens_word].sum()
    ngrams.cost[ngrams.unigrams] = -np.log(mean.clip(min=np.exp(-NEVER)))
    prune.recompute_backoffs(ngrams)


def _is_all_capitals(tokens: list[Unit]) -> bool:
    """Single letters, and markers such as <unk> and [noise], say nothing."""
    words = [t.text for t in tokens if t.text[0].isalpha() and t.text[1:] != t.text[1:].swapcase()]
    return sum(map(str.isupper, words)) > SHOUTING * len(words)


def _recased(tokens: list[Unit], capitalised: dict[str, str]) -> list[Unit]:
    recased, taken = [], set(tokens)
    for unit in tokens:
        lower = unit.text.lower()
        other = unit._replace(text=lower if unit.left else capitalised.get(lower, lower))
        recased.append(other if unit.text.isupper() and other not in taken else unit)
        taken.add(other)
    return recased


def _capitalised_words(language: Language) -> dict[str, str]:
    """Words such as I and London, by their lower case, if a bundled model knows the language."""
    path = files.DATA / "models" / f"{language.name}.keyfst"
    if not (language.spaced and path.is_file()):
        return {}
    model = Model(path)
    casings: defaultdict[str, dict[str, float]] = defaultdict(dict)
    costs = model.unigram_costs.tolist()
    for number, token in enumerate(model.units["token"].tolist()):
        if token == number and not (unit := model.unit(number)).left and not unit.right:
            casings[unit.text.lower()][unit.text] = math.exp(-costs[token])
    return {
        lower: max(uses, key=uses.__getitem__)
        for lower, uses in casings.items()
        if uses.get(lower, 0) < (1 - USUALLY) * sum(uses.values())
    }
