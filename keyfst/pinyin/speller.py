"""Which syllables some taps or a swipe may spell.

The keyboard's own search finds them, with all its slips, in a small model whose letters are those
of pinyin and whose words are the spellings of syllables.
"""

import io
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from keyfst import _native
from keyfst._native import FIRST_LETTER, NO_HISTORY, NONE, Kind, SymbolCosts
from keyfst.arrays import Array, run_starts
from keyfst.decoder.keyboard import Keyboard
from keyfst.lexicon.decompound import Decompounder
from keyfst.lexicon.tree import LexiconTree
from keyfst.lexicon.units import RESERVED, Unit
from keyfst.lm_build.ngrams import Ngrams
from keyfst.model import Model
from keyfst.model.header import Info
from keyfst.model.prepare import prepare
from keyfst.model.stored import StoredModel, StoredNgrams, StoredTree, StoredUnits
from keyfst.pinyin.spelling import Spellings
from keyfst.pinyin.swiped_words import syllables_in, word_lexicon
from keyfst.results import Lattice
from keyfst.strokes import Points

# In nats; chosen on simulated input. The first is about what the language model will charge.
SYLLABLE_COST = 4.0
# Noise alone can make any tap look like a syllable's start, so that is dearer than when typed.
INCOMPLETE_COST = 5.5
TAP_BEAM, TAP_STATES = 12.0, 400
SWIPE_BEAM, SWIPE_READINGS = 14.0, 32
WORD_BREAK = 0.5  # Going on to another word or syllable without lifting the finger.
_NO_LITERAL = 30.0  # For each letter: the search's own way to copy letters is not wanted.

# How many presses precede it, and its number among the nodes there.
Node = tuple[int, int]


class Step(NamedTuple):
    source: Node
    target: Node
    cost: float
    syllables: SymbolCosts | None  # None on a separator.


class Speller:
    """Threads may share it."""

    def __init__(self, model: Model, spellings: Spellings) -> None:
        self._chinese, self._spellings = model, spellings
        starts = {s[:size] for s in spellings.complete for size in range(1, len(s))}
        self._units = sorted({*spellings.complete, *spellings.initials, *starts})
        self._within, self._at_end = self._syllable_costs()
        self._model = _model_of(self._units, SYLLABLE_COST + self._at_end.min(axis=1), model)
        self._keyboard = lru_cache(16)(self._bound)
        self._swiped = lru_cache(256)(self._read_swipe)

    def taps(
        self, keyboard: Keyboard, taps: Sequence[Points], start: int, last: bool
    ) -> Iterator[Step]:
        """For the presses from `start` on. The `last` ones may leave a syllable unfinished."""
        typing = self._typing(keyboard, self._model.vocabulary)
        typing.feed(taps)
        lattice = Lattice.from_native(typing.lattice())
        source, target = (nodes := _nodes(lattice))[lattice.source], nodes[lattice.target]
        through = lattice.forward[lattice.source] + lattice.backward[lattice.target]
        through += lattice.spatial + lattice.language
        kept = (through < lattice.backward[0] + TAP_BEAM) & (source // 2 < target // 2)

        def step(arc: int, cost: float, syllables: SymbolCosts | None) -> Step:
            (first, rank), (end, end_rank) = (
                divmod(source.item(arc), 2),
                divmod(target.item(arc), 2),
            )
            return Step((start + first, rank), (start + end, end_rank), cost, syllables)

        # A space ends a syllable, so the first tap cannot be a slip for one.
        separating = (lattice.kind == Kind.BLANK) & (source + start > 0)
        for arc in np.flatnonzero(kept & separating).tolist():
            yield step(arc, lattice.spatial.item(arc), None)
        arcs = np.flatnonzero(kept & (lattice.unit >= 0))
        if not len(arcs):
            return
        spans = target.astype(np.int64) * (2 * len(taps) + 1) + source
        arcs = arcs[np.argsort(spans[arcs])]
        units, unfinished = lattice.unit[arcs] - len(RESERVED), target[arcs] == 2 * len(taps)
        costs = self._within[units]
        if last:
            costs[unfinished] = self._at_end[units[unfinished]]
        firsts = run_starts(spans[arcs])
        columns = np.minimum.reduceat(costs + lattice.spatial[arcs, None], firsts)
        for arc, column, least in zip(arcs[firsts], columns, columns.min(axis=1), strict=True):
            if least < math.inf:
                yield step(arc, 0, SymbolCosts(column))

    def swipe(self, keyboard: Keyboard, points: Points, at: int) -> Iterator[Step]:
        """For the press at `at`. Readings of several syllables share their starts, as in a tree."""
        readings = self._swiped(keyboard, tuple(map(tuple, points)))
        inner: dict[tuple[str, ...], tuple[Node, float]] = {(): ((at, 0), 0)}
        endings: defaultdict[Node, dict[int, float]] = defaultdict(dict)
        for spellings, cost in readings:  # The cheapest first: no step's cost is negative.
            for count in range(1, len(spellings)):
                if spellings[:count] not in inner:
                    source, paid = inner[spellings[: count - 1]]
                    target, _ = inner[spellings[:count]] = (at, len(inner)), cost
                    column = SymbolCosts(self._spellings.complete[spellings[count - 1]])
                    yield Step(source, target, cost - paid, column)
            source, paid = inner[spellings[:-1]]
            for syllable, own in self._spellings.complete[spellings[-1]].items():
                earlier = endings[source].get(syllable, math.inf)
                endings[source][syllable] = min(earlier, cost - paid + own)
        for source, costs in endings.items():
            yield Step(source, (at + 1, 0), 0, SymbolCosts(costs))

    def _read_swipe(
        self, keyboard: Keyboard, points: Points
    ) -> list[tuple[tuple[str, ...], float]]:
        typing = self._typing(keyboard, self._with_words)
        typing.feed([points])
        found = (
            (tuple(s for piece in path.pieces for s in self._spelled(piece.text)), path.spatial)
            for path in typing.candidates(SWIPE_READINGS)
            if all(piece.kind == Kind.WORD for piece in path.pieces)
        )
        whole = self._spellings.complete.keys()
        return sorted((each for each in found if whole >= set(each[0])), key=lambda each: each[1])

    def _typing(self, keyboard: Keyboard, vocabulary: _native.Vocabulary) -> _native.Typing:
        beam = _native.Beam(TAP_BEAM, TAP_STATES, NONE)
        options = _native.Options(beam, beam, SWIPE_BEAM, SWIPE_READINGS, False)
        typing = _native.Typing(vocabulary, self._keyboard(keyboard).native, options)
        typing.restart(NO_HISTORY, vocabulary)
        return typing

    def _bound(self, keyboard: Keyboard) -> Keyboard:
        return Keyboard(self._model, keyboard.layout, keyboard.parameters, WORD_BREAK)

    def _syllable_costs(self) -> tuple[Array, Array]:
        """For each unit and syllable: within the input, and at its end."""
        spellings, rows = self._spellings, {unit: row for row, unit in enumerate(self._units)}
        within = np.full((len(rows), len(spellings.syllables)), np.inf, np.float32)
        at_end = within.copy()
        for spelling, costs in spellings.complete.items():
            for syllable, cost in costs.items():
                is_whole = spelling in spellings.whole  # Unlike m and n, which are mostly initials.
                within[rows[spelling], syllable] = cost + INCOMPLETE_COST * (not is_whole)
                for start in (spelling[:size] for size in range(1, len(spelling))):
                    is_initial = syllable in spellings.initials.get(start, ())
                    if is_initial or start not in spellings.whole:
                        table, cell = within if is_initial else at_end, (rows[start], syllable)
                        table[cell] = min(table[cell], cost + INCOMPLETE_COST)
        return within, np.minimum(within, at_end)

    @cached_property
    def _with_words(self) -> _native.Vocabulary:
        lexicon = word_lexicon(self._chinese, self._usual_spellings, self._model)
        return _native.Vocabulary(self._model.native, (lexicon,), [], [])

    @cached_property
    def _usual_spellings(self) -> list[str]:
        """For each syllable. It is empty if the keys have none."""
        usual = [""] * len(self._spellings.syllables)
        for spelling, costs in sorted(self._spellings.complete.items(), reverse=True):
            for syllable in (syllable for syllable, cost in costs.items() if cost == 0):
                usual[syllable] = spelling  # Of ju and jv, or lue and lve, the first.
        return usual

    def _spelled(self, unit: str) -> list[str]:
        return [unit] if unit.isascii() else [self._usual_spellings[n] for n in syllables_in(unit)]


def _nodes(lattice: Lattice) -> Array:
    """For each junction: twice its position, and one more if it lies within a swap of two taps.

    Any other junction of a position is reached from the first one there without a tap.
    """
    position = lattice.position
    swapped = position < position[lattice.end]
    swapped[np.unique(position, return_index=True)[1]] = False
    swapped[lattice.target[position[lattice.source] == position[lattice.target]]] = False
    return 2 * position + swapped


def _model_of(words: Sequence[str], costs: Array, chinese: Model) -> Model:
    """A model of these words alone, in which none depends on another."""
    letters = sorted(set("".join(words)))
    entries = (
        (0, tuple(map(letters.index, word)), unit, 0.0)
        for unit, word in enumerate(words, len(RESERVED))
    )
    stored = StoredModel(
        Info(chinese.language, letters, 1, [0.0], True, []),
        StoredUnits.pack([*RESERVED, *map(Unit, words)]),
        StoredTree.pack(LexiconTree.of_spellings(entries, 1)),
        _unigrams([0.0] * len(RESERVED) + costs.tolist()),
        _unigrams([_NO_LITERAL] * (FIRST_LETTER + len(letters))),
        StoredModel.pack_parts(Decompounder({}, {}, {})),
    )
    prepare(stored, memory := io.BytesIO())
    return Model(chinese.path, memoryview(memory.getvalue()))


def _unigrams(costs: Sequence[float]) -> StoredNgrams:
    rows = len(costs) + 1
    tokens, zeros = np.arange(-1, len(costs), dtype=np.int32).clip(min=0), np.zeros(rows)
    return StoredNgrams.pack(Ngrams(zeros.astype(np.int32), tokens, np.array([0, *costs]), zeros))
