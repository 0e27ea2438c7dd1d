"""A SHARK2 template matcher (Kristensson and Zhai, 2004) in numpy, over 50,000 English words."""

import json
import sys
import time

import numpy as np

from keyfst import read_log
from keyfst.evaluation.error_rates import Tally
from keyfst.lm_build.word_lists import read_word_list
from keyfst.spatial.layout import Layout

POINTS = 32
LAYOUT = Layout.load("hws-qwerty")
TO_KEY_WIDTHS = np.array([10, 10 / LAYOUT.aspect])


def resample(points):
    distance = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    even = np.linspace(0, distance[-1], POINTS)
    return np.complex64(
        np.interp(even, distance, points[:, 0]) + 1j * np.interp(even, distance, points[:, 1])
    )


def in_unit_box(paths):
    size = np.maximum(np.ptp(paths.real, axis=-1), np.ptp(paths.imag, axis=-1)).clip(min=1e-3)
    return (paths - paths.mean(axis=-1, keepdims=True)) / size[..., None]


def main(log, word_list):
    centres = {key.label: (key.x, key.y) * TO_KEY_WIDTHS for key in LAYOUT.keys}
    counts = {word: n for word, n in read_word_list(word_list).items() if set(word) <= set(centres)}
    words, prior = list(counts), np.log(list(counts.values()))
    templates = np.array(
        [resample(np.array([centres[letter] for letter in word])) for word in words]
    )
    shapes, starts, ends = in_unit_box(templates), templates[:, 0].copy(), templates[:, -1].copy()

    def match(stroke):
        path = resample(np.array(stroke)[:, :2] * TO_KEY_WIDTHS)
        start, end = np.abs(starts - path[0]), np.abs(ends - path[-1])
        near = np.flatnonzero((start < 2) & (end < 2.5))
        if not len(near):
            return "?"
        costs = (
            8.0 * np.abs(templates[near] - path).mean(axis=1)
            + 7.6 * np.abs(shapes[near] - in_unit_box(path)).mean(axis=1)
            + 4.6 * start[near] ** 2
            + 1.15 * end[near] ** 2
            - 0.85 * prior[near]
        )
        return words[near[costs.argmin()]]

    tally, start = Tally(), time.process_time()
    for utterance in read_log(log):
        tally.add(utterance.text, " ".join(map(match, utterance.strokes)))
    print(json.dumps({"seconds": time.process_time() - start, "wer": tally.wer}))


if __name__ == "__main__":
    main(*sys.argv[1:])
