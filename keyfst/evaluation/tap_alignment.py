"""Which key each tap was meant for, given the reference text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from keyfst import files
from keyfst._native import TAP_LENGTH
from keyfst.arrays import Array
from keyfst.language import Language
from keyfst.logs import Utterance
from keyfst.spatial.layout import Layout, key_for
from keyfst.spatial.rows import BACKSPACE
from keyfst.strokes import Points
from keyfst.text import composed

# Rough costs, so that the alignment does not depend on the parameters that are fitted from it.
SLIP_COST = 5.5
MAX_TAPS = 1000
EXTRA = -1
SORTED_AT_ONCE, CELLS_AT_ONCE = 2000, 300_000  # Utterances; and keys times taps.


@dataclass
class TapAlignment:
    layout: Layout
    points: Array  # In key widths.
    times: Array
    meant: Array  # For each tap, a key's number, or EXTRA.
    wanted: Array  # The reference's keys.
    omitted: list[tuple[int, int]]  # An index into `wanted`, and the tap that follows.
    swapped: list[int]  # The second tap of each pair.

    def misses(self) -> Array:
        """For each tap that is not extra, its offset from the centre of its key."""
        return (self.points - _boxes(self.layout)[self.meant, :2])[self.meant != EXTRA]


class _Problem(NamedTuple):
    alignment: TapAlignment  # With every tap extra, until it is solved.
    costs: Array  # For each key of the layout, and each tap.

    @property
    def size(self) -> int:
        return max(len(self.alignment.wanted), len(self.alignment.points))


def align_taps(
    typed: Iterable[tuple[Utterance, Layout]], language: Language
) -> Iterator[TapAlignment | None]:
    """None for an utterance that is not tapped throughout, or not of its reference.

    Those of like length are aligned side by side.
    """
    poser = cache(partial(_Poser, language))
    for chunk in files.chunked(typed, SORTED_AT_ONCE, lambda _: 1):
        problems = [poser(layout).problem(utterance) for utterance, layout in chunk]
        waiting = sorted(filter(None, problems), key=lambda problem: -problem.size)
        while waiting:
            count = max(CELLS_AT_ONCE // waiting[0].size ** 2, 1)
            _solve(waiting[:count])
            del waiting[:count]
        yield from (problem.alignment if problem else None for problem in problems)


@lru_cache(16)
def _boxes(layout: Layout) -> Array:
    """Each key's centre and size, in key widths."""
    boxes = np.array([(key.x, key.y, key.w, key.h) for key in layout.keys])
    return boxes * np.tile(layout.to_key_widths, 2)


class _Poser:
    """States the problems of one layout."""

    def __init__(self, language: Language, layout: Layout) -> None:
        self._layout, self._keys = layout, layout.key_numbers()
        self._key_for = cache(partial(key_for, keys=self._keys, language=language))
        self._spelled_out = language.spellings.keys() - self._keys
        self._scale, boxes = np.array(layout.to_key_widths), _boxes(layout).T[..., None]
        self._centres, self._reach = boxes[:2], (boxes[2:] - [[[1]], [[1.5]]]).clip(min=0) / 2

    def problem(self, utterance: Utterance) -> _Problem | None:
        strokes = [stroke for stroke in utterance.strokes if not isinstance(stroke, str)]
        exact = [s for s in utterance.strokes if isinstance(s, str) and s]
        if not 0 < len(strokes) <= MAX_TAPS or "\b" in "".join(exact) or self._slides(strokes):
            return None
        taps = np.fromiter(chain.from_iterable([s[0] for s in strokes]), float).reshape(-1, 3)
        points = taps[:, :2] * self._scale
        across, down = np.maximum(np.abs(points.T[:, None] - self._centres) - self._reach, 0) ** 2
        distances = across + down
        nearest = distances.argmin(axis=0).tolist()
        labels = (self._layout.keys[key].label[0] for key in nearest)
        text = _tapped_letters(utterance, labels) if exact else (utterance.text or "").lower()
        wanted = np.array([key for key in map(self._key_for, text) if key is not None], int)
        fits = len(wanted) and 0.7 * len(strokes) - 2 < len(wanted) < 1.4 * len(strokes) + 2
        erases = BACKSPACE in self._keys and self._keys[BACKSPACE] in nearest
        if not fits or erases or not self._spelled_out.isdisjoint(text):
            return None
        meant = np.full(len(points), EXTRA)
        alignment = TapAlignment(self._layout, points, taps[:, 2], meant, wanted, [], [])
        return _Problem(alignment, 4 * np.log1p(distances / 0.7))

    def _slides(self, strokes: Sequence[Points]) -> bool:
        return any(
            (max(axis) - min(axis)) * scale > TAP_LENGTH
            for points in strokes
            if len(points) > 1
            for axis, scale in zip(
                zip(*points, strict=True), self._layout.to_key_widths, strict=False
            )
        )


def _tapped_letters(utterance: Utterance, nearest: Iterator[str]) -> str:
    """The reference, without the characters that were entered exactly."""
    typed = [
        (character, isinstance(stroke, str))
        for stroke in utterance.strokes
        for character in (composed(stroke).lower() if isinstance(stroke, str) else next(nearest))
        if character.isprintable()
    ]
    reference = (utterance.text or "").lower()
    exact = {
        op.src_start + at
        for op in Levenshtein.opcodes(reference, "".join(character for character, _ in typed))
        if op.tag in ("equal", "replace")
        for at, (_, is_exact) in enumerate(typed[op.dest_start : op.dest_end])
        if is_exact
    }
    return "".join(letter for at, letter in enumerate(reference) if at not in exact)


def _solve(problems: Sequence[_Problem]) -> None:
    """Edit distance with swaps. The tables are by wanted key, problem and tap."""
    keys = max(len(alignment.wanted) for alignment, _ in problems)
    taps = max(len(alignment.points) for alignment, _ in problems)
    costs = np.zeros((keys, len(problems), taps))
    for at, (alignment, own) in enumerate(problems):
        costs[: len(alignment.wanted), at, : own.shape[1]] = own[alignment.wanted]
    # Each cell leaves out a slip for every key and tap so far, so that slips are free and a row is
    # a running minimum. A match then saves two slips, and a swap three.
    swaps = np.full(costs.shape, np.inf)
    padded = np.zeros((keys + 2, len(problems), taps + 2))
    best = padded[1:, :, 1:]
    for key in range(keys):
        if key:
            swaps[key, :, 1:] = costs[key, :, :-1] + costs[key - 1, :, 1:] - 3 * SLIP_COST
        row = best[key, :, :-1] + (costs[key] - 2 * SLIP_COST)
        np.minimum(row, padded[key, :, :-2] + swaps[key], out=row)
        np.minimum(row, best[key, :, 1:], out=row)
        np.minimum.accumulate(row, axis=1, out=best[key + 1, :, 1:])
    for at, (alignment, _) in enumerate(problems):
        _trace_back(padded[:, at], swaps[:, at], alignment)


def _trace_back(padded: Array, swaps: Array, alignment: TapAlignment) -> None:
    best, wanted = padded[1:, 1:], alignment.wanted.tolist()
    key, tap = len(wanted), len(alignment.points)
    while key:
        here = best.item(key, tap) + 1e-6
        if tap and best.item(key, tap - 1) <= here:
            tap -= 1
        elif best.item(key - 1, tap) <= here:
            key -= 1
            alignment.omitted.append((key, tap))
        elif padded.item(key - 1, tap - 1) + swaps.item(key - 1, tap - 1) <= here:
            key, tap = key - 2, tap - 2
            alignment.meant[[tap + 1, tap]] = wanted[key : key + 2]
            alignment.swapped.append(tap + 1)
        else:
            key, tap = key - 1, tap - 1
            alignment.meant[tap] = wanted[key]
