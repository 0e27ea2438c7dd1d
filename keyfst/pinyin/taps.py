"""Noisy taps straight to Chinese: the spatial model and the conversion meet in one search."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from keyfst import _native
from keyfst._native import NONE, UNKNOWN
from keyfst.arrays import Array, run_starts
from keyfst.decoder import Candidate, Decoder, Result
from keyfst.decoder.keyboard import Keyboard
from keyfst.errors import InputError
from keyfst.logs import Stroke, Utterance
from keyfst.pinyin.context import token_of
from keyfst.pinyin.converter import Converter
from keyfst.pinyin.graph import LAST_RESORT_COST, MAX_CHARACTERS, Graph
from keyfst.pinyin.rules import rules
from keyfst.pinyin.spelling import LONGEST, TYPO_COST
from keyfst.spatial.layout import BACKSPACE, SPACE

# The letters a to z, and then whatever ends a syllable.
ALPHABET = "abcdefghijklmnopqrstuvwxyz" + SPACE
# Noise alone can make any tap look like an initial, so abbreviations are dearer than when typed.
EXTRA_INITIAL_COST = 3.0
HOPELESS = 20.0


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
    def _spellings(self) -> list[tuple[Array, Array, Array, Array]]:
        """For each length: spellings, their costs, where each syllable's start, and which it is."""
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
            by_length.append(
                (
                    columns[:, 2:].T.astype(int),
                    columns[:, 1].astype(np.float32),
                    starts,
                    columns[starts, 0].astype(int),
                )
            )
        return by_length

    def _candidates(
        self,
        keyboard: Keyboard,
        strokes: Sequence[Stroke],
        context: str,
        nbest: int,
        literal_only: bool = False,
    ) -> list[Candidate]:
        typed, costs, is_tap = _evidence(keyboard, strokes)
        graph = Graph(copies=[rules().punctuation.get(text, text).strip() for text in typed])
        spans = [
            self._span_costs(costs, length) for length in range(1, min(LONGEST, len(typed)) + 1)
        ]
        taps = self.parameters.taps
        for end, text in enumerate(typed, 1):
            for length, (columns, promising) in reversed(list(enumerate(spans[:end], 1))):
                if promising[end - length]:
                    graph.edges.append(
                        (end - length, end, 0, _native.SymbolCosts(columns[end - length]), NONE)
                    )
            skipping = min(
                float(costs[end - 1, -1]),
                taps.scale * taps.extra.cost + 3 if is_tap[end - 1] else np.inf,
            )
            graph.edges.append((end - 1, end, skipping, None, NONE))
            copying = (
                (LAST_RESORT_COST, UNKNOWN)
                if text in ALPHABET + "'"
                else (0, token_of(self.model, graph.copies[end - 1] or text))
            )
            graph.edges.append((end - 1, end, copying[0], None, copying[1]))
        return self.converter.convert_graph(graph, context, nbest).candidates

    def _span_costs(self, costs: Array, length: int) -> tuple[Array, list[bool]]:
        """For each run of this many strokes: each syllable's cost, and whether any is likely."""
        letters, prices, starts, syllables = self._spellings[length - 1]
        runs = len(costs) - length + 1
        columns = np.full((runs, len(self.model.info.symbols)), np.inf, np.float32)
        if len(starts):
            totals = prices + sum(costs[at : at + runs, letters[at]] for at in range(length))
            columns[:, syllables] = np.minimum.reduceat(totals, starts, axis=1)
        return columns, (columns.min(axis=1) < HOPELESS).tolist()


def _evidence(keyboard: Keyboard, strokes: Sequence[Stroke]) -> tuple[list[str], Array, list[bool]]:
    """For each stroke: what it types, its cost for each of ALPHABET, and whether it was tapped."""
    _native.check_strokes(strokes)
    keys, labels = keyboard.layout.key_numbers(), [key.label for key in keyboard.layout.keys]
    columns = [keys.get(letter, -1) for letter in ALPHABET]
    presses: list[tuple[str, list[float], bool]] = []
    for stroke in strokes:
        if isinstance(stroke, str):
            exact = [(c, c.lower().replace("'", SPACE).replace("ü", "v")) for c in stroke]
            found = [
                (c, [0 if letter == key else np.inf for letter in ALPHABET], False)
                for c, key in exact
            ]
        else:
            costs = [*keyboard.native.key_costs(*stroke[0][:2]), np.inf]
            found = [(labels[costs.index(0)], [costs[column] for column in columns], True)]
        for press in found:
            if press[0] in ("\b", BACKSPACE):
                del presses[-1:]
            elif len(press[0]) == 1:
                presses.append(press)
        if len(presses) > MAX_CHARACTERS:
            raise InputError(f"the utterance has over {MAX_CHARACTERS:,} taps; split it")
    table = np.array([press[1] for press in presses], np.float32).reshape(-1, len(ALPHABET))
    return [press[0] for press in presses], table, [press[2] for press in presses]
