"""Noisy taps straight to Chinese: the spatial model and the conversion meet in one search."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from keyfst import _native
from keyfst._native import NONE
from keyfst.arrays import Array, run_starts
from keyfst.decoder import Candidate, Decoder, Result
from keyfst.decoder.keyboard import Keyboard
from keyfst.errors import InputError
from keyfst.logs import Stroke, Utterance
from keyfst.pinyin.context import token_of
from keyfst.pinyin.converter import Converter
from keyfst.pinyin.graph import MAX_CHARACTERS, Graph, fold
from keyfst.pinyin.rules import rules
from keyfst.pinyin.spelling import LONGEST, TYPO_COST
from keyfst.spatial.layout import BACKSPACE, SPACE
from keyfst.text import composed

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


class TapDecoder(Decoder):
    """A `Decoder` for taps that spell pinyin. It takes the same arguments, with a pinyin model."""

    spaced = False

    @cached_property
    def converter(self) -> Converter:
        return Converter(self.model, gpt="none", dictionary=self.words.dictionary, beam=self.beam)

    def decode_all(self, utterances: Iterable[Utterance], nbest: int = 1) -> list[Result]:
        return list(self.decode_batch(utterances, nbest))

    def new_typing(self, keyboard: Keyboard, literal_only: bool = False) -> _native.Typing:
        """Streams and lattices of letters mean nothing to a lexicon of syllables."""
        raise InputError("for pinyin, use the stream and the lattice of keyfst.pinyin.Converter")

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
        self,
        keyboard: Keyboard,
        strokes: Sequence[Stroke],
        context: str,
        nbest: int,
        literal_only: bool = False,
    ) -> list[Candidate]:
        graph = self._graph(_presses(keyboard, strokes))
        return self.converter.convert_graph(graph, context, nbest).candidates

    def _graph(self, presses: list[_Press]) -> Graph:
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
    """What is left of the strokes after their backspaces."""
    _native.check_strokes(strokes)
    keys, labels = keyboard.layout.key_numbers(), [key.label for key in keyboard.layout.keys]
    columns = [keys.get(letter, -1) for letter in ALPHABET]
    presses: list[_Press] = []
    for stroke in strokes:
        if isinstance(stroke, str):
            found = list(map(_exact_press, composed(stroke)))
        else:
            costs = [*keyboard.native.key_costs(*stroke[0][:2]), np.inf]
            found = [_Press(labels[costs.index(0)], [costs[column] for column in columns], True)]
        for press in found:
            if press.text in ("\b", BACKSPACE):
                del presses[-1:]
            elif len(press.text) == 1:
                presses.append(press)
        if len(presses) > MAX_CHARACTERS:
            raise InputError(f"the utterance has over {MAX_CHARACTERS:,} taps; split it")
    return presses


def _exact_press(character: str) -> _Press:
    key = fold(character).replace("'", SPACE)
    return _Press(character, [0 if letter == key else np.inf for letter in ALPHABET], False)
