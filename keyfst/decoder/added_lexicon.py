"""Compiling further words into a lexicon that the search walks beside its model's."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from keyfst.language import Link
from keyfst.lexicon.elision import bound_units, unbound
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.tree import LexiconTree
from keyfst.lexicon.units import Unit
from keyfst.model import Model
from keyfst.model.prepare import prepare_lexicon
from keyfst.model.sections import UNIT_FIELDS

# What a word that was learned once costs in all, and the least that one learned often does.
LEARNED_COST, LEAST_COST = 11.0, 7.0
# What it adds to be a compound's part, and to take one of the language's commonest links.
PART_COST, LINK_COST, COMMON_LINKS = 2.0, 2.0, 2
SECOND_LANGUAGE_WORDS, SECOND_LANGUAGE_COST = 60_000, 3.0


class AddedLexicon(NamedTuple):
    texts: list[str]
    prepared: memoryview


def learned_units(model: Model, counts: Iterable[tuple[str, int]]) -> dict[Unit, float]:
    """Each word alone and, in a model that compounds, as a first and as a last part."""
    rules = model.language.compounding if model.info.classes > 1 else None
    endings = [link.add for link in rules.links if link == Link(add=link.add)] if rules else []
    costs: dict[Unit, float] = {}
    for word, count in counts:
        cost = costs[Unit(word)] = max(LEARNED_COST - math.log(count), LEAST_COST)
        if rules and word.isalpha():
            costs[Unit(word, 1, 0)] = costs[Unit(word.lower(), 0, 1)] = cost + PART_COST
            for ending in endings[:COMMON_LINKS]:
                costs[Unit(word.lower() + ending, 0, 1)] = cost + PART_COST + LINK_COST
    return costs


def common_units(model: Model) -> dict[Unit, float]:
    """The commonest whole words of a second language."""
    costs = model.unigram_costs
    ranked = np.argsort(costs, kind="stable")
    ranked = ranked[(model.units["left"][ranked] == 0) & (model.units["right"][ranked] == 0)]
    return {
        model.unit(number): costs.item(number) + SECOND_LANGUAGE_COST
        for number in ranked[:SECOND_LANGUAGE_WORDS].tolist()
    }


def compile_lexicon(
    model: Model, costs: Mapping[Unit, float], spell: Callable[[Sequence[Unit]], Iterable[Spelling]]
) -> AddedLexicon:
    """Each unit pays <unk> in its context, and the rest of its cost in the lexicon."""
    numbers, binding = model.symbol_numbers, model.info.elision_class
    hosts = bound_units(costs, model.language, binding)
    costs = {**costs, **{unit: costs[twin] for unit, twin in hosts.items()}}
    token_of = cache(lambda unknown: model.token(*unbound(unknown, binding)))
    units = [unit for unit in costs if token_of(unit.unknown) is not None]
    table = np.array([(token_of(u.unknown), u.left, u.right) for u in units], UNIT_FIELDS)
    rests = np.array([costs[unit] for unit in units]) - model.unigram_costs[table["token"]]
    entries = []
    for symbols, unit, cost in spell(units):
        # A letter that the model has never seen is typed without its accent, or not at all.
        found = (numbers.get(s, numbers.get(unicodedata.normalize("NFD", s)[0])) for s in symbols)
        if path := tuple(number for number in found if number is not None):
            entries.append((units[unit].left, path, unit, cost + max(rests.item(unit), 0)))
    texts = [unit.text for unit in units]
    tree = LexiconTree.of_spellings(entries, model.info.classes)
    return AddedLexicon(texts, prepare_lexicon(model.info, texts, table, tree, model.unigram_costs))
