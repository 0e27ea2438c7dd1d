"""Which syllables some taps or a swipe may spell.

The keyboard's own search finds them, with all its slips, in a small model whose letters are those
of pinyin and whose words are the spellings of syllables.
"""

import io
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from keyfst import _native
from keyfst._native import FIRST_LETTER, NO_HISTORY, NONE, Kind, SymbolCosts
from keyfst.decoder.keyboard import Keyboard
from keyfst.lexicon.decompound import Decompounder
from keyfst.lexicon.tree import LexiconTree
from keyfst.lexicon.units import RESERVED, Unit
from keyfst.lm_build.ngrams import Ngrams
from keyfst.model import Model
from keyfst.model.header import Info
from keyfst.model.prepare import prepare
from keyfst.model.stored import StoredModel, StoredNgrams, StoredTree, StoredUnits
from keyfst.pinyin.spelling import Spellings, Table
from keyfst.pinyin.swiped_words import syllables_in, word_lexicon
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
# From, to, cost, and the syllables that it reads, or None on a separator.
Step = tuple[Node, Node, float, SymbolCosts | None]


class Speller:
    """Threads may share it."""

    def __init__(self, model: Model, spellings: Spellings) -> None:
        self._chinese, self._spellings = model, spellings
        within, at_end = _syllable_costs(spellings)
        units = sorted(at_end)
        costs = [SYLLABLE_COST + min(at_end[unit].values()) for unit in units]
        self._model = _model_of(units, costs, model)
        columns = [(_column(within.get(unit)), _column(at_end[unit])) for unit in units]
        self._taps = _native.TapReader([(None, None)] * len(RESERVED) + columns, TAP_BEAM)
        self._complete = {key: SymbolCosts(each) for key, each in spellings.complete.items()}
        self._keyboard = lru_cache(16)(self._bound)
        self._swiped = lru_cache(256)(self._read_swipe)
        self._spelled = lru_cache(1 << 12)(self._spellings_of)

    def taps(
        self, keyboard: Keyboard, taps: Sequence[Points], start: int, last: bool
    ) -> list[Step]:
        """For the presses from `start` on. The `last` ones may leave a syllable unfinished."""
        typing = self._typing(keyboard, self._model.vocabulary)
        typing.feed(taps)
        # A space ends a syllable, so the first tap cannot be a slip for one.
        return [s for s in self._taps.steps(typing, start, last) if s[3] or s[0] != (0, 0)]

    def swipe(self, keyboard: Keyboard, points: Points, at: int) -> Iterator[Step]:
        """For the press at `at`."""
        for source, target, cost, syllables in self._swiped(keyboard, tuple(map(tuple, points))):
            yield (at, source), (at, target) if target else (at + 1, 0), cost, syllables

    def _read_swipe(
        self, keyboard: Keyboard, points: Points
    ) -> list[tuple[int, int, float, SymbolCosts]]:
        """Readings of several syllables share their starts, as in a tree. All lead back to 0."""
        inner: dict[tuple[str, ...], tuple[int, float]] = {(): (0, 0)}
        endings: defaultdict[int, dict[int, float]] = defaultdict(dict)
        steps = []
        for cost, spellings in self._readings(keyboard, points):
            for count in range(1, len(spellings)):
                if spellings[:count] not in inner:
                    source, paid = inner[spellings[: count - 1]]
                    steps.append(
                        (source, len(inner), cost - paid, self._complete[spellings[count - 1]])
                    )
                    inner[spellings[:count]] = len(inner), cost
            source, paid = inner[spellings[:-1]]
            ending = endings[source]
            for syllable, own in self._spellings.complete[spellings[-1]].items():
                ending[syllable] = min(ending.get(syllable, math.inf), cost - paid + own)
        return steps + [(source, 0, 0, SymbolCosts(costs)) for source, costs in endings.items()]

    def _readings(self, keyboard: Keyboard, points: Points) -> list[tuple[float, tuple[str, ...]]]:
        """The cheapest first, so that no step of their tree has a negative cost."""
        typing = self._typing(keyboard, self._with_words)
        typing.feed([points])
        found = []
        for path in typing.candidates(SWIPE_READINGS):
            parts = [self._spelled(p.text) if p.kind == Kind.WORD else () for p in path.pieces]
            if parts and all(parts):
                found.append((path.spatial, sum(parts, ())))
        return sorted(found)

    def _typing(self, keyboard: Keyboard, vocabulary: _native.Vocabulary) -> _native.Typing:
        beam = _native.Beam(TAP_BEAM, TAP_STATES, NONE)
        options = _native.Options(beam, beam, SWIPE_BEAM, SWIPE_READINGS, False)
        typing = _native.Typing(vocabulary, self._keyboard(keyboard).native, options)
        typing.restart(NO_HISTORY, vocabulary)
        return typing

    def _bound(self, keyboard: Keyboard) -> Keyboard:
        return Keyboard(self._model, keyboard.layout, keyboard.parameters, WORD_BREAK)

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

    def _spellings_of(self, unit: str) -> tuple[str, ...]:
        """Empty if it is only the start of a syllable."""
        if unit.isascii():
            return (unit,) if unit in self._complete else ()
        return tuple(self._usual_spellings[number] for number in syllables_in(unit))


def _syllable_costs(spellings: Spellings) -> tuple[Table, Table]:
    """For each spelling and each start of one: within the input, and at its end."""
    within: Table = defaultdict(dict)
    at_end: Table = defaultdict(dict)

    def offer(tables: Sequence[Table], letters: str, syllable: int, cost: float) -> None:
        for costs in (table[letters] for table in tables):
            costs[syllable] = min(cost, costs.get(syllable, cost))

    for spelling, costs in spellings.complete.items():
        is_whole = spelling in spellings.whole  # Unlike m and n, which are mostly initials.
        for syllable, cost in costs.items():
            offer((within, at_end), spelling, syllable, cost + INCOMPLETE_COST * (not is_whole))
            for start in (spelling[:size] for size in range(1, len(spelling))):
                if syllable in spellings.initials.get(start, ()):
                    offer((within, at_end), start, syllable, cost + INCOMPLETE_COST)
                elif start not in spellings.whole:
                    offer((at_end,), start, syllable, cost + INCOMPLETE_COST)
    return within, at_end


def _column(costs: dict[int, float] | None) -> SymbolCosts | None:
    return SymbolCosts(costs) if costs else None


def _model_of(words: Sequence[str], costs: list[float], chinese: Model) -> Model:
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
        _unigrams([0.0] * len(RESERVED) + costs),
        _unigrams([_NO_LITERAL] * (FIRST_LETTER + len(letters))),
        StoredModel.pack_parts(Decompounder({}, {}, {})),
    )
    prepare(stored, memory := io.BytesIO())
    return Model(chinese.path, memoryview(memory.getvalue()))


def _unigrams(costs: Sequence[float]) -> StoredNgrams:
    rows = len(costs) + 1
    tokens, zeros = np.arange(-1, len(costs), dtype=np.int32).clip(min=0), np.zeros(rows)
    return StoredNgrams.pack(Ngrams(zeros.astype(np.int32), tokens, np.array([0, *costs]), zeros))
