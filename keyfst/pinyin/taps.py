"""Noisy taps straight to Chinese: the spatial model and the conversion meet in one search."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from keyfst import _native
from keyfst._native import NONE
from keyfst.arrays import Array, run_starts
from keyfst.decoder.keyboard import Keyboard
from keyfst.decoder.touch import TouchDecoder
from keyfst.errors import InputError
from keyfst.logs import Stroke
from keyfst.logs.order import in_order
from keyfst.model import Model
from keyfst.pinyin.context import token_of
from keyfst.pinyin.converter import Converter
from keyfst.pinyin.graph import MAX_CHARACTERS, Graph, fold
from keyfst.pinyin.live import PinyinReader
from keyfst.pinyin.rules import rules
from keyfst.pinyin.spelling import LONGEST, TYPO_COST
from keyfst.results import Candidate, Lattice
from keyfst.spatial.layout import SPACE

if TYPE_CHECKING:
    from keyfst.editor.dictionary import UserDictionary

# The letters a to z, and then whatever ends a syllable.
ALPHABET = "abcdefghijklmnopqrstuvwxyz" + SPACE
# Noise alone can make any tap look like an initial, so abbreviations are dearer than when typed.
EXTRA_INITIAL_COST = 3.0
STRAY_COST = 3.0  # What an extra tap pays for its position.
HOPELESS = 20.0  # A run of taps that costs this much for every syllable gets no edge.


class _Spellings(NamedTuple):
    """The spellings of one length, sorted by syllable."""

    letters: Array  # A row for each place in the spelling.
    costs: Array
    starts: Array  # Of each syllable's spellings.
    syllables: Array


class _Press(NamedTuple):
    text: str
    costs: list[float]  # For each of ALPHABET.
    tapped: bool  # As opposed to entered exactly.


class TapDecoder(TouchDecoder):
    """Decodes taps that spell pinyin. It takes `Decoder`'s arguments, with a pinyin model."""

    spaced = False

    def lattice(self, strokes: Sequence[Stroke], context: str = "") -> Lattice:
        return self.converter.lattice_of(self._graph(self.keyboard, in_order(strokes)), context)

    def _set_up(self, dictionary: "UserDictionary | None", second: Model | None) -> None:
        self.converter = Converter(self.model, gpt="none", dictionary=dictionary, beam=self.beam)

    def _reader(self) -> PinyinReader:
        return PinyinReader(self.converter, self.keyboard)

    @cached_property
    def _spellings(self) -> list[_Spellings]:
        spellings, taps = self.converter.spellings, self.parameters.taps
        slip = taps.scale * taps.omitted.cost - TYPO_COST
        tables = (
            (spellings.complete, 0.0),
            (spellings.initials, EXTRA_INITIAL_COST),
            (spellings.slips, slip),
        )
        by_length = []
        for length in range(1, LONGEST + 1):
            rows = sorted(
                (syllable, cost + extra, *map(ALPHABET.index, spelling))
                for table, extra in tables
                for spelling, costs in table.items()
                if len(spelling) == length and set(spelling) <= set(ALPHABET)
                for syllable, cost in costs.items()
            )
            columns = np.array(rows).reshape(-1, length + 2)
            starts = run_starts(columns[:, 0])
            letters, costs = columns[:, 2:].T.astype(int), columns[:, 1].astype(np.float32)
            by_length.append(_Spellings(letters, costs, starts, columns[starts, 0].astype(int)))
        return by_length

    def _candidates(
        self, keyboard: Keyboard, strokes: Sequence[Stroke], context: str, nbest: int
    ) -> list[Candidate]:
        return self.converter.convert_graph(
            self._graph(keyboard, strokes), context, nbest
        ).candidates

    def _graph(self, keyboard: Keyboard, strokes: Sequence[Stroke]) -> Graph:
        presses = _presses(keyboard, strokes)
        graph = Graph(copies=[rules().punctuation.get(p.text, p.text).strip() for p in presses])
        costs = np.array([press.costs for press in presses], np.float32)
        lengths = range(min(LONGEST, len(presses)), 0, -1)
        spans = {length: self._span_costs(costs, length) for length in lengths}
        taps = self.parameters.taps
        extra_tap = taps.scale * taps.extra.cost + STRAY_COST
        for at, press in enumerate(presses):
            end = at + 1
            for length, (columns, promising) in spans.items():
                if (start := end - length) >= 0 and promising[start]:
                    graph.edges.append((start, end, 0, _native.SymbolCosts(columns[start]), NONE))
            as_separator = press.costs[-1]
            skipping = min(as_separator, extra_tap) if press.tapped else as_separator
            graph.edges.append((at, end, skipping, None, NONE))
            if press.text not in ALPHABET + "'":
                token = token_of(self.model, graph.copies[at] or press.text)
                graph.edges.append((at, end, 0, None, token))
        return graph

    def _span_costs(self, costs: Array, length: int) -> tuple[Array, list[bool]]:
        """For each run of this many strokes: each syllable's cost, and whether any is likely."""
        letters, prices, starts, syllables = self._spellings[length - 1]
        runs = len(costs) - length + 1
        columns = np.full((runs, len(self.model.info.symbols)), np.inf, np.float32)
        if len(starts):
            totals = prices + sum(costs[at : at + runs, letters[at]] for at in range(length))
            columns[:, syllables] = np.minimum.reduceat(totals, starts, axis=1)
        return columns, (columns.min(axis=1) < HOPELESS).tolist()


def _presses(keyboard: Keyboard, strokes: Sequence[Stroke]) -> list[_Press]:
    remaining = keyboard.remaining(strokes)
    if len(remaining) > MAX_CHARACTERS:
        raise InputError(f"the utterance has over {MAX_CHARACTERS:,} taps; split it")
    keys = keyboard.layout.key_numbers()
    columns = [keys.get(letter, -1) for letter in ALPHABET]

    def tapped(text: str, x: float, y: float) -> _Press:
        costs = [*keyboard.native.key_costs(x, y), np.inf]
        return _Press(text.lower(), [costs[column] for column in columns], True)

    return [
        tapped(p.text, *p.points[0][:2]) if p.points else _exact_press(p.text) for p in remaining
    ]


def _exact_press(character: str) -> _Press:
    key = fold(character).replace("'", SPACE)
    return _Press(character, [0 if letter == key else np.inf for letter in ALPHABET], False)
