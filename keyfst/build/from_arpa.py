"""Building a keyboard model around a language model that was estimated elsewhere."""

import numpy as np

from keyfst import files
from keyfst.build.assemble import Grammar, keyboard_model
from keyfst.language import Language
from keyfst.lexicon.learn_parts import learn_decompounder
from keyfst.lexicon.units import Unit
from keyfst.lm_build import prune
from keyfst.lm_build.arpa import read_arpa
from keyfst.model.stored import StoredModel


def read_grammar(path: files.StrPath, renormalize: bool = True) -> Grammar:
    ngrams, names = read_arpa(path)
    tokens = [Unit.parse(name) for name in names]
    left_classes = np.array([unit.left for unit in tokens])
    corrections = prune.renormalize(ngrams, left_classes) if renormalize else []
    return Grammar(tokens, ngrams, corrections, renormalize)


def import_arpa(path: files.StrPath, language: Language, renormalize: bool = True) -> StoredModel:
    """A model from an ARPA file of whole words or annotated units."""
    grammar = read_grammar(path, renormalize)
    decompounder = None
    if language.compounding:
        probabilities = np.exp(-grammar.ngrams.cost[grammar.ngrams.unigrams]).tolist()
        frequencies: dict[str, float] = {}
        for unit, probability in zip(grammar.tokens, probabilities, strict=True):
            if unit.left == unit.right == 0:
                lower = unit.text.lower()
                frequencies[lower] = frequencies.get(lower, 0) + probability
        decompounder = learn_decompounder(frequencies, language.compounding)
    return keyboard_model(grammar, language, decompounder, [path])
