"""The last steps of every build: from units and their language model to a stored model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from keyfst import files
from keyfst._native import CAPITAL_END, FIRST_LETTER
from keyfst.errors import InputError
from keyfst.language import Language
from keyfst.lexicon import fsts
from keyfst.lexicon.borrowing import borrowed_parts
from keyfst.lexicon.decompound import Decompounder
from keyfst.lexicon.elision import bound_units, elision_class
from keyfst.lexicon.spelling import Spelling, key_spellings
from keyfst.lexicon.tree import LexiconTree, flatten
from keyfst.lexicon.units import Unit, sort_key
from keyfst.lm_build.counts import count
from keyfst.lm_build.kneser_ney import Vocabulary, estimate
from keyfst.lm_build.ngrams import END, UNKNOWN, Ngrams
from keyfst.lm_build.prune import prune, quantise
from keyfst.model.header import Info
from keyfst.model.stored import StoredModel, StoredNgrams, StoredTree, StoredUnits
from keyfst.spatial.layout import Layout
from keyfst.text.casing import Casing

SPELLING_ORDER, SPELLING_NGRAMS = 4, 40_000
MAX_SYMBOLS = 30_000


@dataclass
class Grammar:
    """A language model over units."""

    tokens: list[Unit]
    ngrams: Ngrams
    corrections: list[float]
    renormalized: bool = True


def keyboard_model(
    grammar: Grammar,
    language: Language,
    decompounder: Decompounder | None,
    sources: Iterable[files.StrPath],
    rare_words: Mapping[Unit, float],
) -> StoredModel:
    """A model whose units are spelled with letters. `rare_words` have their costs within <unk>."""
    units, borrowed = list(grammar.tokens), dict(rare_words)
    if language.compounding:
        costs = grammar.ngrams.cost[grammar.ngrams.unigrams].astype(np.float32).tolist()
        borrowed |= borrowed_parts(units, costs, language.compounding)
    units += sorted(borrowed, key=sort_key)
    binding = elision_class(units, language)
    bound = bound_units(units, language, binding)
    borrowed |= {unit: borrowed.get(twin, 0) for unit, twin in bound.items()}
    units += sorted(bound, key=sort_key)
    unit_costs = {n: borrowed[units[n]] for n in range(len(grammar.tokens), len(units))}
    spellings = list(key_spellings(units, language, unit_costs))
    stored = assemble(grammar, units, spellings, language, decompounder, sources, bool(rare_words))
    stored.info = replace(stored.info, elision_class=binding)
    return stored


def assemble(
    grammar: Grammar,
    units: Sequence[Unit],
    spellings: Sequence[Spelling],
    language: Language,
    decompounder: Decompounder | None,
    sources: Iterable[files.StrPath],
    direct: bool = False,
) -> StoredModel:
    """`units` opens with the grammar's tokens. A `direct` lexicon is made without OpenFst."""
    symbols = sorted({symbol for spelling in spellings for symbol in spelling.symbols})
    if not any(units[s.unit].left == units[s.unit].right == 0 for s in spellings):
        raise InputError("there is no whole word to build from; check the text and the limits")
    if len(symbols) > MAX_SYMBOLS:
        raise InputError(f"the words use over {MAX_SYMBOLS:,} different letters; clean the text")
    classes = 1 + max(max(unit.left, unit.right) for unit in units)

    tree = (_direct_tree if direct else _composed_tree)(units, spellings, symbols, classes)
    corrections = grammar.corrections + [0.0] * (classes - len(grammar.corrections))
    names = [Path(source).name for source in sources]
    layout = Layout.of_language(language)
    language = replace(language, layout=layout.name)  # Its path is the builder's own business.
    return StoredModel(
        Info(language, symbols, classes, corrections, grammar.renormalized, names, layout),
        StoredUnits.pack(units),
        StoredTree.pack(tree),
        StoredNgrams.pack(grammar.ngrams),
        StoredNgrams.pack(_spelling_model(grammar.tokens, symbols, Casing(language))),
        StoredModel.pack_parts(decompounder or Decompounder({}, {}, {})),
    )


def _composed_tree(
    units: Sequence[Unit], spellings: Sequence[Spelling], symbols: Sequence[str], classes: int
) -> LexiconTree:
    subwords = fsts.subword_lexicon(spellings, symbols, len(units))
    word_lexicon = fsts.word_lexicon(subwords, fsts.word_acceptor(units))
    del subwords
    return flatten(word_lexicon, np.array([unit.right for unit in units]), classes)


def _direct_tree(
    units: Sequence[Unit], spellings: Sequence[Spelling], symbols: Sequence[str], classes: int
) -> LexiconTree:
    """For a whole dictionary's forms, on which composition would spend gigabytes."""
    number_of = {symbol: number for number, symbol in enumerate(symbols)}.__getitem__
    entries = (
        (units[s.unit].left, (*map(number_of, s.symbols),), s.unit, s.cost) for s in spellings
    )
    return LexiconTree.of_spellings(entries, classes)


def _spelling_model(units: Sequence[Unit], symbols: Sequence[str], casing: Casing) -> Ngrams:
    """A character model of the vocabulary. It ends capitalised words apart, to guess their case."""
    numbers = {symbol: number for number, symbol in enumerate(symbols, FIRST_LETTER)}
    tokens = [END]
    for unit in units:
        if unit.left == unit.right == 0 and not unit.is_placeholder:
            tokens += [numbers.get(letter, UNKNOWN) for letter in casing.lower(unit.text)]
            tokens += [CAPITAL_END, END] if unit.text[0].isupper() else [END]
    counts = count(np.array(tokens, np.int32), SPELLING_ORDER)
    # A small vocabulary says little about other words: its model is kept flat and short.
    vocabulary = Vocabulary.plain(FIRST_LETTER + len(symbols), UNKNOWN)
    vocabulary.prior_counts += 3
    vocabulary.prior_counts[UNKNOWN] += 100
    ngrams = prune(
        estimate(counts, vocabulary).ngrams, min(SPELLING_NGRAMS, tokens.count(END) // 4)
    )
    quantise(ngrams)
    return ngrams
