"""Making touch logs from text, with the same models that decode them."""

import math
import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal

import regex

from keyfst.spatial.layout import Layout, key_for
from keyfst.spatial.parameters import Parameters
from keyfst.spatial.rows import BACKSPACE, CAPS_LOCK, SHIFT, SPACE
from keyfst.spatial.trajectory import trajectory
from keyfst.strokes import Points, Stroke, rounded_point
from keyfst.text.casing import folded

Mode = Literal["tap", "swipe"]

TAP_MS, GAP_SPREAD = 220, 0.3
SAMPLE_MS, MS_PER_MOVE = 1000 / 60, 110
SWIPE_SPREAD = 0.22  # Around each key, in key widths.
ATTEMPTS = 8
UNTYPED = str.maketrans({"'": None, "’": None, "ß": "ss"})
_RUNS = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’]\p{L}[\p{L}\p{M}]*)*|.")


class Simulator:
    """A typist who leaves out shift and apostrophes, and enters keyless marks exactly.

    A tap that lands on shift or backspace is noticed, and made again.
    """

    def __init__(self, layout: Layout, parameters: Parameters, seed: int = 0) -> None:
        self._taps, self._layout = parameters.taps, layout
        self._keys, self._scale = layout.key_numbers(), layout.to_key_widths
        self._random = random.Random(seed)
        self._time = 0.0
        self._centres = [(key.x * self._scale[0], key.y * self._scale[1]) for key in layout.keys]
        self._scatters = [
            self._taps.scatter(layout.name, key.label, key.w * self._scale[0])
            for key in layout.keys
        ]
        self._controls = self._keys.keys() & {SHIFT, BACKSPACE, CAPS_LOCK}
        # A key such as the dotless i has a capital that Unicode gives to another letter.
        letters = (key for key in self._keys if len(key.upper()) == 1)
        self._smalls = {ord(c.upper()): c for c in letters if c.upper().casefold() != c.casefold()}
        self._keys_of = lru_cache(1 << 14)(self._find_keys)

    def strokes(self, text: str, mode: Mode) -> list[Stroke]:
        self._time = 0
        lower = folded(text.translate(self._smalls))
        pieces = [self._keys_of(run) for run in _RUNS.findall(" ".join(lower.split()))]
        if mode == "tap":
            return list(self._tap([key for piece in pieces for key in piece]))
        swiped = [len(piece) > 1 and not any(isinstance(k, str) for k in piece) for piece in pieces]
        strokes: list[Stroke] = []
        for at, piece in enumerate(pieces):
            if swiped[at]:
                strokes.append(self._swipe([key for key in piece if isinstance(key, int)]))
            elif piece != self._keys_of(SPACE) or not (swiped[at - 1] and swiped[at + 1]):
                strokes += map(self._press, piece)
        return strokes

    def _find_keys(self, run: str) -> list[int | str]:
        letters = run if len(run) == 1 or "ß" in self._keys else run.translate(UNTYPED)
        keys = ((key_for(letter, self._keys), letter) for letter in letters)
        return [letter if key is None else key for key, letter in keys]

    def _tap(self, keys: list[int | str]) -> Iterator[Stroke]:
        taps, draw, space = self._taps, self._random.random, self._keys.get(SPACE)
        swap, omit, omit_space, repeat = (
            math.exp(-slip.cost)
            for slip in (taps.swapped, taps.omitted, taps.omitted_space, taps.extra)
        )
        for at, key in enumerate(keys):
            if isinstance(key, int):
                if at + 1 < len(keys) and isinstance(keys[at + 1], int) and draw() < swap:
                    keys[at + 1], key = key, keys[at + 1]
                if draw() < (omit_space if key == space else omit):
                    continue
                if draw() < repeat:
                    yield self._press(key)
            yield self._press(key)

    def _press(self, number: int | str) -> Stroke:
        if isinstance(number, str):
            return number
        for _ in range(ATTEMPTS):
            stroke = self._aim(number)
            if not self._controls or self._layout.nearest_key(stroke).label not in self._controls:
                break
        return stroke

    def _aim(self, number: int) -> Points:
        scatter = self._scatters[number]
        across, other = self._random.gauss(), self._random.gauss()
        down = scatter.correlation * across + math.sqrt(1 - scatter.correlation**2) * other
        x, y = self._centres[number]
        self._time += TAP_MS * self._random.lognormvariate(0, GAP_SPREAD)
        return [
            self._point(
                x + scatter.x + scatter.spread_x * across, y + scatter.y + scatter.spread_y * down
            )
        ]

    def _swipe(self, keys: list[int]) -> Stroke:
        centres = [self._centres[key] for key, _ in groupby(keys)]
        targets = [
            (self._random.gauss(x, SWIPE_SPREAD), self._random.gauss(y, SWIPE_SPREAD))
            for x, y in centres
        ]
        self._time += 2 * TAP_MS
        points = []
        for x, y in trajectory(targets, SAMPLE_MS / MS_PER_MOVE).tolist():
            self._time += SAMPLE_MS
            points.append(self._point(x, y))
        return points

    def _point(self, x: float, y: float) -> tuple[float, float, float]:
        return rounded_point(x / self._scale[0], y / self._scale[1], round(self._time))
