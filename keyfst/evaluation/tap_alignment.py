"""Which key each tap was meant for, given the reference text."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from keyfst._native import TAP_LENGTH
from keyfst.arrays import Array
from keyfst.language import Language
from keyfst.logs import Utterance
from keyfst.spatial.layout import Layout, key_for
from keyfst.spatial.rows import BACKSPACE
from keyfst.text import composed

# Rough costs, so that the alignment does not depend on the parameters that are fitted from it.
SLIP_COST = 5.5
MAX_TAPS = 1000
EXTRA = -1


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
        centres = np.array([(key.x, key.y) for key in self.layout.keys]) * self.layout.to_key_widths
        return (self.points - centres[self.meant])[self.meant != EXTRA]


def align_taps(utterance: Utterance, layout: Layout, language: Language) -> TapAlignment | None:
    """None unless the utterance is tapped throughout, and its reference says what was meant."""
    strokes = [stroke for stroke in utterance.strokes if not isinstance(stroke, str)]
    exact = "".join(composed(s) for s in utterance.strokes if isinstance(s, str)).lower()
    keys, scale = layout.key_numbers(), np.array(layout.to_key_widths)
    letters = _tapped_letters(utterance, layout) if exact else (utterance.text or "").lower()
    if (
        not 0 < len(strokes) <= MAX_TAPS
        or "\b" in exact
        or any(letter in language.spellings and letter not in keys for letter in letters)
        or any(
            len(s) > 1 and (np.ptp(np.array(s)[:, :2], axis=0) * scale).max() > TAP_LENGTH
            for s in strokes
        )
    ):
        return None
    wanted = np.array(
        [key for c in letters if (key := key_for(c, keys, language)) is not None], int
    )
    taps = np.array([stroke[0] for stroke in strokes])
    points = taps[:, :2] * scale
    boxes = np.array([(key.x, key.y, key.w, key.h) for key in layout.keys]) * np.tile(scale, 2)
    beyond = (
        np.abs(points[:, None] - boxes[:, :2]) - (boxes[:, 2:] - (1, 1.5)).clip(min=0) / 2
    ).clip(min=0)
    distances = (beyond**2).sum(axis=2)
    if not 0.7 * len(points) - 2 < len(wanted) < 1.4 * len(points) + 2 or not len(wanted):
        return None
    if BACKSPACE in keys and (distances.argmin(axis=1) == keys[BACKSPACE]).any():
        return None
    alignment = TapAlignment(
        layout, points, taps[:, 2], np.full(len(points), EXTRA), wanted, [], []
    )
    _trace_back(4 * np.log1p(distances[:, wanted].T / 0.7), alignment)
    return alignment


def _tapped_letters(utterance: Utterance, layout: Layout) -> str:
    """The reference, without the characters that were entered exactly."""
    typed = [
        (character, isinstance(stroke, str))
        for stroke in utterance.strokes
        for character in (
            composed(stroke).lower()
            if isinstance(stroke, str)
            else layout.nearest_key(stroke).label[0]
        )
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


def _trace_back(costs: Array, alignment: TapAlignment) -> None:
    """Edit distance with swaps. `costs` has a row for each wanted key, a column for each tap."""
    keys, taps = costs.shape
    # Each cell leaves out a slip for every key and tap so far, so that slips are free and a row is
    # a running minimum. A match then saves two slips, and a swap three.
    matches = costs - 2 * SLIP_COST
    swaps = np.full((keys, taps), np.inf)
    swaps[1:, 1:] = costs[1:, :-1] + costs[:-1, 1:] - 3 * SLIP_COST
    padded = np.zeros((keys + 2, taps + 2))
    best = padded[1:, 1:]
    for key in range(keys):
        row = np.minimum(best[key, :-1] + matches[key], padded[key, :-2] + swaps[key])
        np.minimum.accumulate(np.minimum(row, best[key, 1:]), out=best[key + 1, 1:])

    key, tap = keys, taps
    while key:
        here = best.item(key, tap) + 1e-6
        if tap and best.item(key, tap - 1) <= here:
            tap -= 1
        elif best.item(key - 1, tap) <= here:
            key -= 1
            alignment.omitted.append((key, tap))
        elif padded.item(key - 1, tap - 1) + swaps.item(key - 1, tap - 1) <= here:
            key, tap = key - 2, tap - 2
            alignment.meant[[tap + 1, tap]] = alignment.wanted[key : key + 2]
            alignment.swapped.append(tap + 1)
        else:
            key, tap = key - 1, tap - 1
            alignment.meant[tap] = alignment.wanted[key]
