"""The model that is adapted: unpacked, and packed again with what was added."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from keyfst import files
from keyfst.lexicon.elision import bound_units
from keyfst.lexicon.spelling import Spelling
from keyfst.lexicon.tree import LexiconTree
from keyfst.lexicon.units import Unit
from keyfst.lm_build.ngrams import Ngrams
from keyfst.model import Model
from keyfst.model.packing import Integers, packing_quickly
from keyfst.model.stored import StoredModel, StoredNgrams, StoredTree, StoredUnits, opened


class Base:
    def __init__(self, model: Model) -> None:
        self.model, self.language, self.lower = model, model.language, model.casing.lower
        with opened(model.path) as stored:
            self.stored, self.units = stored, list(stored.units.unpack())
            self.ngrams, self._tree = stored.language.unpack(), stored.lexicon.unpack()
        self.tokens = self.units[: self.ngrams.vocabulary_size]
        self.token_of = {unit: number for number, unit in enumerate(self.tokens)}

    @cached_property
    def casings(self) -> dict[str, list[str]]:
        """The whole words by their lower case. Words and casings are likeliest first."""
        casings: dict[str, list[str]] = {}
        for token in self.ngrams.cost[self.ngrams.unigrams].argsort(kind="stable").tolist():
            text, left, right = self.tokens[token]
            if not (left or right):
                casings.setdefault(self.lower(text), []).append(text)
        return casings

    def word_cost(self, lower: str) -> float:
        """The unigram cost of a word's likeliest casing."""
        if lower not in self.casings:
            return math.inf
        return self.ngrams.cost.item(1 + self.token_of[Unit(self.casings[lower][0])])

    def doubtful_words(self) -> set[str]:
        """In lower case: the model's words that its spelling dictionary lacked, if it had one."""
        if not self.stored.mistakes:
            return set()
        lower = [self.lower(unit.text) for unit in self.tokens]
        return set(lower).difference(
            compress(lower, self.stored.mistakes.approved.unpack().tolist())
        )

    @packing_quickly()
    def stored_with(
        self,
        added: Sequence[Unit],
        spellings: Sequence[Spelling],
        ngrams: Ngrams,
        sources: Sequence[files.StrPath],
    ) -> StoredModel:
        """`added` are the last tokens of `ngrams`, and `spellings` numbers them from 0.

        A unit for which <unk> stood in gives way to its own token. All else is carried over.
        """
        first, promoted = len(self.tokens), set(added)
        kept = [n for n in range(first, len(self.units)) if self.units[n] not in promoted]
        bound = bound_units(added, self.language, self.model.info.elision_class)
        bound = {unit: twin for unit, twin in bound.items() if self.model.token(*unit) is None}
        units = [*self.tokens, *added, *map(self.units.__getitem__, kept), *bound]
        origins = np.array([*range(first), *[-1] * len(added), *kept, *[-1] * len(bound)], int)
        numbers = np.full(len(self.units), -1)
        numbers[origins[origins >= 0]] = np.flatnonzero(origins >= 0)
        symbols = self.model.symbol_numbers
        twins = {twin: [at] for at, twin in enumerate(bound.values(), len(units) - len(bound))}
        entries = (
            (units[number].left, tuple(map(symbols.__getitem__, spelled)), number, cost)
            for spelled, unit, cost in spellings
            for number in (first + unit, *twins.get(added[unit], ()))
        )
        tree = self._tree.renumbered(numbers)
        if spellings:
            tree = tree.merged(LexiconTree.of_spellings(entries, self.model.info.classes))
        names = [*self.stored.info.sources, *(Path(source).name for source in sources)]
        mistakes = self.stored.mistakes
        if mistakes:  # What the text uses is as right as what a dictionary has.
            approved = np.where(origins >= 0, mistakes.approved.unpack()[origins], 1)
            mistakes = replace(mistakes, approved=Integers.pack(approved))
        return replace(
            self.stored,
            mistakes=mistakes,
            info=replace(self.stored.info, sources=names),
            units=StoredUnits.pack(units),
            lexicon=StoredTree.pack(tree),
            language=StoredNgrams.pack(ngrams),
        )
